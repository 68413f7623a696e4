/** Kugi's functions and fields, read from the LuaCATS annotations of its generated types and its scripts. */

export interface Entry {
  name: string;
  /** In LuaCATS. For a function, its parameters in brackets. */
  type: string;
  doc: string;
  /** Only a function has these. */
  params?: string[];
  returns?: string;
  isMethod?: boolean;
}

export class Reference {
  /** The members of each class and table, by its name, and of each module, by `require NAME`. */
  readonly #owners = new Map<string, { parents: string[]; entries: Entry[] }>();
  readonly #aliases = new Map<string, string>();
  /** Each module, with the summary on its first line. If it returns a function, as that function. */
  readonly modules: Entry[] = [];
  readonly events: Entry[] = [];

  constructor(types: string, scripts: Record<string, string>) {
    this.#read(types);
    for (const [name, lua] of Object.entries(scripts)) {
      if (!name.startsWith("parts.")) this.#read(lua, name);
    }
  }

  /** With those that it inherits. Of a union, those of the first class that has any. */
  members(type: string | undefined): Entry[] {
    const owner = (type ?? "")
      .split("|")
      .map((name) => this.#owners.get(name.replace(/\?$/, "")))
      .find(Boolean);
    if (!owner) return [];
    const all = [...owner.entries, ...owner.parents.flatMap((parent) => this.members(parent))];
    return all.filter((entry, place) => all.findIndex((it) => it.name === entry.name) === place);
  }

  member(type: string | undefined, name: string): Entry | undefined {
    return this.members(type).find((entry) => entry.name === name);
  }

  /** The strings that a type allows. */
  choices(type: string): string[] {
    const spelt = type.replace(/kugi\.\w+/g, (name) => this.#aliases.get(name) ?? name);
    return [...spelt.matchAll(/"([^"]*)"/g)].map((match) => match[1] ?? "");
  }

  #owner(name: string) {
    const owner = this.#owners.get(name) ?? { parents: [], entries: [] };
    this.#owners.set(name, owner);
    return owner;
  }

  #read(lua: string, module?: string): void {
    const summary = plain(/^--- (.*)/.exec(lua)?.[1] ?? "");
    let exported: Entry = { name: module ?? "", type: "", doc: summary };
    // A block of annotations, and the line of code after it.
    for (const [, block = "", code = ""] of lua.matchAll(/((?:^---.*\n)+)(.*)/gm)) {
      const tags = (tag: string) =>
        [...block.matchAll(new RegExp(`^---@${tag} (.*)`, "gm"))].map((match) => match[1] ?? "");
      for (const alias of tags("alias")) this.#aliases.set(...splitOnce(alias));
      for (const part of block.split(/^(?=---@class )/m)) this.#readClass(part);

      const [, owner, mark, name, names = ""] =
        /^(?:function (\w+)([.:])(\w+)|return function)\((.*?)\)/.exec(code) ?? [];
      if (!/^(return )?function/.test(code)) continue;
      const params = tags("param").map((param) => typeAndDoc(splitOnce(param)[1])[0]);
      const doc = plain([...block.matchAll(/^--- (.*)/gm)].map((match) => match[1]).join(" "));
      const returns = tags("return").map((it) => typeAndDoc(it)[0])[0];
      const entry: Entry = {
        name: name ?? "",
        type: `(${names})`,
        doc,
        params,
        returns,
        isMethod: mark === ":",
      };
      if (code.startsWith("return")) exported = { ...entry, name: exported.name, doc: summary };
      else if (owner === "kugi" && name === "on") this.#readEvent(entry);
      else if (owner === "kugi") this.#owner("kugi").entries.push(entry);
      else if (owner) this.#owner(module ? `require ${module}` : `kugi.${owner}`).entries.push(entry);
    }
    if (module) this.modules.push(exported);
  }

  #readClass(block: string): void {
    const [, name, parents] = /^---@class (?:\(\w+\) )?([\w.]+)(?:: (.*))?/.exec(block) ?? [];
    if (!name) return;
    const owner = this.#owner(name);
    owner.parents = parents?.split(", ") ?? [];
    for (const [, field = "", rest = ""] of block.matchAll(/^---@field (\w+)\?? (.*)/gm)) {
      const [type, doc] = typeAndDoc(rest);
      owner.entries.push({ name: field, type, doc: plain(doc) });
    }
  }

  /** `kugi.on` is declared once for each event. */
  #readEvent(entry: Entry): void {
    const [event = "", listener = ""] = entry.params ?? [];
    const [, doc = "", when = ""] = /(.*?\.) ?(.*)/.exec(entry.doc) ?? [];
    if (this.events.length === 0) this.#owner("kugi").entries.push({ ...entry, doc, params: ["kugi.Event"] });
    this.events.push({ name: event.replaceAll('"', ""), type: listener, doc: when });
  }
}

function splitOnce(text: string): [string, string] {
  const [first = "", ...rest] = text.split(" ");
  return [first, rest.join(" ")];
}

/** A type ends at the first space that is outside brackets and does not follow a colon or comma. */
function typeAndDoc(text: string): [string, string] {
  let depth = 0;
  const end = [...text].findIndex((character, place) => {
    depth += Number("({<[".includes(character)) - Number(")}>]".includes(character));
    return character === " " && depth === 0 && !":,".includes(text[place - 1] ?? "");
  });
  const type = end < 0 ? text : text.slice(0, end);
  return [type.replace(/^\((.*)\)$/, "$1"), text.slice(type.length).replace(/^ (# )?/, "")];
}

/** Without the links to the manual, which the playground does not hold. */
function plain(markdown: string): string {
  return markdown.replace(/\[([^\]]*)\]\([^)]*\)/g, "$1");
}
