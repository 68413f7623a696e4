/** A level's files: taking new ones in, and the row that lists them. */
import { element } from "../shared/dom.ts";
import { fromZip, hasBoard, luaText, MAIN, MOST_BYTES, type Project, projectOf } from "./project.ts";

/** How to use a file of each kind. */
const USES: [RegExp, (quoted: string) => string][] = [
  [/\.(png|jpe?g|svg)$/i, (name) => `image = ${name}`],
  [/\.(wav|ogg|mp3|flac)$/i, (name) => `sound = ${name}`],
  [/\.(ttf|otf)$/i, (name) => `font = ${name}`],
  [/\.(csv|txt|json|midi?)$/i, (name) => `kugi.read ${name}`],
];

export type Arrival = { level: Project } | { name: string; content: string | Uint8Array; use: string };

/** Throws, with the reason, if the playground has no use for it. */
export async function readFile(file: File): Promise<Arrival> {
  const { name } = file;
  const use = USES.find(([ending]) => ending.test(name))?.[1](JSON.stringify(name));
  if (!use && !/\.(lua|zip)$/i.test(name)) {
    throw new Error(
      `${name} is not Lua, a zip, PNG, JPEG, SVG, WAV, Ogg, MP3, FLAC, TTF, OTF, CSV, JSON, MIDI or text.`,
    );
  }
  if (file.size > MOST_BYTES / 2) throw new Error(`${name} is over the limit of 128 MB.`);
  const bytes = new Uint8Array(await file.arrayBuffer());
  if (use) return { name: `assets/${name}`, content: bytes, use };
  if (/\.zip$/i.test(name)) {
    try {
      return { level: fromZip(bytes) };
    } catch (why) {
      throw new Error(`${name} cannot be opened: ${(why as Error).message}`);
    }
  }
  const [lua, stem] = [luaText(name, bytes), name.slice(0, -4)];
  if (hasBoard(lua) || `${stem}.lua` === MAIN) return { level: projectOf(lua) };
  return { name: `${stem}.lua`, content: lua, use: `require ${JSON.stringify(stem)}` };
}

export interface FileActions {
  open(name: string): void;
  remove(name: string): void;
}

export function listFiles(
  root: HTMLElement,
  { texts, assets }: Project,
  current: string,
  act: FileActions,
): void {
  const chip = (name: string) => {
    const label = texts.has(name)
      ? element("button", { onclick: () => act.open(name), ariaCurrent: String(name === current) }, name)
      : element("span", {}, name.replace(/^assets\//, ""));
    const remover = element("button", { onclick: () => act.remove(name), ariaLabel: `Remove ${name}` }, "×");
    return element("div", {}, label, ...(name === MAIN ? [] : [remover]));
  };
  root.replaceChildren(...[...texts.keys(), ...assets.keys()].map(chip));
}
