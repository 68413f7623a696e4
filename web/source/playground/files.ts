/** A level's files: taking new ones in, and the row that lists them. */
import { element } from "../common/dom.ts";
import {
  fromPage,
  fromZip,
  hasBoard,
  luaText,
  MAIN,
  MOST_BYTES,
  type Project,
  projectOf,
  usageOf,
} from "./project.ts";

export type Arrival = { level: Project } | { name: string; content: string | Uint8Array; use: string };

/** Throws, with the reason, if the playground has no use for it. */
export async function readFile(file: File): Promise<Arrival> {
  // Notepad adds its own ending.
  const name = file.name.replace(/(\.lua)\.txt$/i, "$1");
  const use = usageOf(name);
  if (!use && !/\.(lua|zip|html)$/i.test(name)) {
    throw new Error(
      `${name} is not Lua, a zip, PNG, JPEG, SVG, WAV, Ogg, MP3, FLAC, TTF, OTF, CSV, JSON, MIDI or text.`,
    );
  }
  if (file.size > MOST_BYTES / 2) throw new Error(`${name} is over the limit of 128 MB.`);
  const bytes = new Uint8Array(await file.arrayBuffer());
  if (use) return { name: `assets/${name}`, content: bytes, use };
  if (/\.(zip|html)$/i.test(name)) {
    try {
      return { level: /zip$/i.test(name) ? fromZip(bytes) : fromPage(new TextDecoder().decode(bytes)) };
    } catch (why) {
      throw new Error(`${name} cannot be opened: ${(why as Error).message}`);
    }
  }
  // To `require`, a dot parts folders.
  const [lua, stem] = [luaText(name, bytes), name.slice(0, -4).replaceAll(".", "_")];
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
