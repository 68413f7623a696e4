/** A level that is being worked on, and its forms as a zip and as a link. */
import { unzipSync, zipSync } from "fflate";
import { Base64 } from "js-base64";
import { isBundled, type Level } from "../common/level.ts";
import { unpack } from "../common/page.ts";

export const MAIN = "level.lua";
/** Browsers take longer addresses, but few other programs do. */
export const LONGEST_LINK = 200_000;
/** The engine's own limit on all of a level's files. */
export const MOST_BYTES = 256 << 20;
const SETTING = "set.";

/** How to use a file of each kind. */
const USES: [RegExp, (quoted: string) => string][] = [
  [/\.(png|jpe?g|svg)$/i, (name) => `image = ${name}`],
  [/\.(wav|ogg|mp3|flac)$/i, (name) => `sound = ${name}`],
  [/\.(ttf|otf)$/i, (name) => `font = ${name}`],
  [/\.(csv|txt|json|midi?)$/i, (name) => `kugi.read ${name}`],
];

/** A piece of Lua that would use a file, if a level can. */
export function usageOf(name: string): string | undefined {
  return USES.find(([ending]) => ending.test(name))?.[1](JSON.stringify(name));
}

export interface Project {
  /** The Lua files, with `MAIN` first. */
  texts: Map<string, string>;
  assets: Map<string, Uint8Array>;
  /** The sliders that have been moved. */
  params: Map<string, number>;
}

export function projectOf(lua: string): Project {
  return { texts: new Map([[MAIN, lua]]), assets: new Map(), params: new Map() };
}

export function levelOf({ texts, assets, params }: Project): Level {
  const scripts = [...texts].map(([name, text]) => [name, new TextEncoder().encode(text)] as const);
  const files = new Map([...scripts, ...assets]);
  return { name: MAIN, folders: ["", "scripts/"], mods: [], files, params, seed: null };
}

export function titleOf({ texts }: Project): string {
  const title = /\btitle\s*=\s*(?:"((?:\\.|[^"\n])*)"|'([^'\n]*)')/.exec(texts.get(MAIN) ?? "");
  return title?.[1] || title?.[2] || "Untitled";
}

export function hasBoard(lua: string): boolean {
  return /^[ \t]*(local \w+ = )?kugi\.board\s*\(?\s*\{/m.test(lua);
}

/** Throws, with the reason, if it is not UTF-8. */
export function luaText(name: string, bytes: Uint8Array): string {
  try {
    if (bytes.includes(0)) throw new Error("UTF-16");
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes).replace(/\r\n?/g, "\n");
  } catch {
    throw new Error(`${name} is not UTF-8 text. Save it as UTF-8, and add it again.`);
  }
}

export function zipOf(project: Project): Uint8Array {
  // With one date for all, the same level always gives the same link.
  return zipSync(Object.fromEntries(levelOf(project).files), { level: 9, mtime: new Date(2000, 0, 1) });
}

/** Takes a zip of a level's folder, or of what is in that. */
export function fromZip(zip: Uint8Array): Project {
  let size = 0;
  const unzipped = unzipSync(zip, {
    filter: ({ name, originalSize }) => {
      size += originalSize;
      if (size > MOST_BYTES) throw new Error("it holds over 256 MB");
      return (name.endsWith(".lua") || usageOf(name) !== undefined) && !/(^|[/\\])(\.|__MACOSX)/.test(name);
    },
  });
  return fromFiles(Object.entries(unzipped).map(([name, bytes]) => [name.replaceAll("\\", "/"), bytes]));
}

/** Takes a page that was packed. */
export function fromPage(html: string): Project {
  const json = /<script id="level"[^>]*>(\{[^<]*)</.exec(html)?.[1];
  if (!json) throw new Error("it is not a page that Kugi packed");
  const { name, mods, files, params } = unpack(json);
  if (mods.length > 0) throw new Error("it has mods, and the playground has none");
  const own = [...files].filter(([name]) => !isBundled(name));
  return {
    ...fromFiles(
      own.map(([name, bytes]) => [name.replace(/^\.\.\//, ""), bytes]),
      name,
    ),
    params,
  };
}

function fromFiles(files: [string, Uint8Array][], level = MAIN): Project {
  const isLua = (name: string) => name === level || name.endsWith(".lua");
  const texts = files
    .filter(([name]) => isLua(name))
    .map(([name, bytes]) => [name, luaText(name, bytes)] as const);
  const isRequired = (name: string) =>
    texts.some(([, lua]) => lua.includes(`${name.replace(/.*\/|\.lua$/g, "")}"`));
  const main =
    texts.find(([name]) => name === level) ??
    texts.find(([, lua]) => hasBoard(lua)) ??
    texts.find(([name]) => !isRequired(name)) ??
    texts[0];
  if (!main) throw new Error("it holds no Lua");
  const project = projectOf(main[1]);
  const home = main[0].replace(/[^/]*$/, "");
  const within = (name: string) => (name.startsWith(home) ? name.slice(home.length) : name);
  for (const [name, lua] of texts) {
    if (name !== main[0] && within(name) !== MAIN) project.texts.set(within(name), lua);
  }
  for (const [name, bytes] of files) if (!isLua(name)) project.assets.set(within(name), bytes);
  return project;
}

/** What follows `#` in a link. */
export function fragmentOf(project: Project): string {
  const settings = [...project.params].map(([name, value]) => [SETTING + name, String(value)]);
  return new URLSearchParams([
    ...settings,
    ["level", Base64.fromUint8Array(zipOf(project), true)],
  ]).toString();
}

/** Throws if there is a level, but it is damaged. */
export function fromFragment(fragment: string): Project | undefined {
  const given = new URLSearchParams(fragment);
  const level = given.get("level");
  if (level === null) return undefined;
  // Mail and chat may take the punctuation after a link for part of it.
  const project = fromZip(Base64.toUint8Array(level.replace(/[^\w-].*/s, "")));
  for (const [key, value] of given) {
    if (key.startsWith(SETTING) && Number.isFinite(Number(value))) {
      project.params.set(key.slice(SETTING.length), Number(value));
    }
  }
  return project;
}
