/** The names that a level has for keys, and which of them it reads. */

const NAMED = new Map([
  ["ArrowLeft", "left"],
  ["ArrowRight", "right"],
  ["ArrowUp", "up"],
  ["ArrowDown", "down"],
  ["Enter", "enter"],
  [" ", "space"],
  ["ShiftLeft", "lshift"],
  ["ShiftRight", "rshift"],
]);

/** As buttons stand from left to right, so that each thumb has its own side. */
const ORDER = ["lshift", "left", ..."za1234567890qwsertyuiopfghjklcvbnm"].concat(
  ["up", "down", "space", "enter"],
  [..."dx", "right", "rshift"],
);

/** As on a desktop, a key is what it types. Its place decides for digits, and in other alphabets. */
export function keyOf({ key, code }: { key: string; code: string }): string | undefined {
  const named = NAMED.get(key) ?? NAMED.get(code);
  if (named || key.length > 1) return named;
  if (/[a-z0-9]/i.test(key)) return key.toLowerCase();
  const place = /^Digit(\d)$/.exec(code) ?? (key >= "\u0250" ? /^Key([A-Z])$/.exec(code) : null);
  return place?.[1]?.toLowerCase();
}

/** What the Lua of a level seems to expect in its listeners. */
export interface NamedKeys {
  /** As in `key == "enter"`, or through a constant. */
  compared: string[];
  /** Each table that has only keys, as in `{ up = 1, down = -1 }`. */
  tables: string[][];
}

export function keysNamedIn(source: string): NamedKeys {
  const lua = source.replace(/^\s*--.*/gm, "");
  const all = (pattern: RegExp, text = lua) => [...text.matchAll(pattern)].map((match) => match[1] ?? "");
  const constants = new Set(all(/[=~]=\s*([A-Za-z_]\w*)/g));
  const values = [...lua.matchAll(/\b(\w+)\s*=\s*["'](\w+)["']/g)].filter((it) => constants.has(it[1] ?? ""));
  const compared = [
    ...all(/(?<![.\w])\w+\s*[=~]=\s*["'](\w+)["']/g),
    ...values.map((it) => it[2] ?? ""),
    ...(/tonumber\s*\(\s*k(ey)?\s*\)/.test(lua) ? "1234567890" : ""),
  ];
  const fieldsOf = (table: string) => all(/\b(\w+)(?:["']\])?\s*=(?!=)/g, table.replace(/\{[^{}]*\}/g, ""));
  const isKeyMap = (names: string[]) =>
    names.length > 1 &&
    names.every((name) => ORDER.includes(name)) &&
    !["y", "g"].some((name) => names.includes(name));
  return {
    compared,
    tables: all(/\{((?:[^{}]|\{[^{}]*\})*)\}/g)
      .map(fieldsOf)
      .filter(isKeyMap),
  };
}

/** In order. `named` is given if the level has a listener for keys. */
export function buttonsFor(asked: string[], named?: NamedKeys): string[] {
  // Beside the arrows, a table with the Shift keys most likely holds other keys for the same flippers.
  const isSpare = (table: string[]) => table.includes("lshift") && asked.includes("left");
  const keys = [asked, named?.compared ?? [], ...(named?.tables.filter((it) => !isSpare(it)) ?? [])].flat();
  const buttons = ORDER.filter((key) => keys.includes(key));
  // A listener that names no key takes any.
  return named && buttons.length === 0 ? ["space"] : buttons;
}
