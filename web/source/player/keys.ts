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

/**
 * The keys that Lua seems to expect in a listener: those that it compares a key with, and those that
 * make up a whole table, as in `{ up = 1, down = -1 }`.
 */
export function keysNamedIn(lua: string): string[] {
  const listeners = lua.matchAll(/["']key["']\s*,\s*function\s*\(\s*(\w+)/g);
  const variables = new Set(["key", ...[...listeners].map((match) => match[1])]);
  const compared = [...lua.matchAll(/\b(\w+)\s*[=~]=\s*["'](\w+)["']/g)]
    .filter((match) => variables.has(match[1]))
    .map((match) => match[2] ?? "");
  const tables = [...lua.matchAll(/\{((?:[^{}]|\{[^{}]*\})*)\}/g)].map((table) => {
    const flat = (table[1] ?? "").replace(/\{[^{}]*\}/g, "");
    return [...flat.matchAll(/\b(\w+)(?:["']\])?\s*=(?!=)/g)].map((field) => field[1] ?? "");
  });
  const isKeyMap = (names: string[]) =>
    names.every((name) => ORDER.includes(name)) && names.some((name) => !"xyrgb".includes(name));
  const digits = /tonumber\s*\(\s*key\s*\)/.test(lua) ? [..."1234567890"] : [];
  return [...compared, ...tables.filter(isKeyMap).flat(), ...digits].filter((key) => ORDER.includes(key));
}

/** In order, without a Shift that most likely does what an arrow does. */
export function buttonsFor(keys: string[]): string[] {
  const hasArrows = keys.includes("left") && keys.includes("right");
  return ORDER.filter((key) => keys.includes(key) && !(hasArrows && key.endsWith("shift")));
}
