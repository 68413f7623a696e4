/** What can stand at a place in a level's Lua. It reads the text only, and never runs it. */
import type { Entry, Reference } from "./reference.ts";

export interface Choices {
  kind: "member" | "field" | "string";
  entries: Entry[];
  /** Where the word that is being typed starts. */
  from: number;
}

export const TOKEN =
  /--\[(=*)\[[\s\S]*?(?:\]\1\]|$)|--.*|\[(=*)\[[\s\S]*?(?:\]\2\]|$)|"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?|\w+|\S/g;
export const OPENS = new Set(["{", "(", "function", "do", "if", "repeat"]);
export const CLOSES = new Set(["}", ")", "end", "until"]);
/** What callbacks usually call their arguments. */
const USUAL_TYPES = new Map([
  ["ball", "kugi.Ball"],
  ["hit", "kugi.Hit"],
  ["part", "kugi.Part"],
  ["pocket", "kugi.Pocket"],
]);
const COLOURS =
  "white silver gold orange tomato crimson hotpink violet purple royalblue deepskyblue turquoise lime green black";
/** No name or call that matters here is longer, and searching from a line's start would be quadratic. */
const NEAR = 120;

export class Context {
  /** Where each table that is still open starts, innermost last. */
  readonly #tables: number[] = [];
  readonly #isDirectlyInTable: boolean;
  readonly #last: { text: string; from: number };

  /** `before` is all the text up to the place. */
  constructor(
    private readonly reference: Reference,
    private readonly before: string,
    private readonly files: string[] = [],
  ) {
    const open: RegExpExecArray[] = [];
    this.#last = { text: "", from: 0 };
    for (const token of before.matchAll(TOKEN)) {
      if (OPENS.has(token[0])) open.push(token);
      else if (CLOSES.has(token[0])) open.pop();
      this.#last = { text: token[0], from: token.index };
    }
    this.#tables = open.filter((token) => token[0] === "{").map((token) => token.index);
    this.#isDirectlyInTable = open.at(-1)?.[0] === "{";
  }

  get isInComment(): boolean {
    const { text, from } = this.#last;
    return text.startsWith("--") && from + text.length === this.before.length;
  }

  choices(): Choices | undefined {
    const { before, reference } = this;
    const last = this.#last;
    if (this.isInComment) return undefined;
    if (/^("[^"]*|'[^']*)$/.test(last.text) && last.from + last.text.length === before.length) {
      return { kind: "string", entries: this.#strings(last.from), from: last.from + 1 };
    }
    const from = before.length - (/\w*$/.exec(this.#upTo(before.length))?.[0].length ?? 0);
    const [, path, mark] = /([A-Za-z_][\w.]*)(?<!\.)([.:])$/.exec(this.#upTo(from)) ?? [];
    if (path) {
      const members = reference.members(this.#typeOf(path));
      return {
        kind: "member",
        entries: members.filter((it) => (it.isMethod ?? false) === (mark === ":")),
        from,
      };
    }
    const startsField = /[{,;](\s|--.*)*$/.test(this.#upTo(from, 4 * NEAR));
    if (!this.#isDirectlyInTable || !startsField) return undefined;
    const entries = reference.members(this.#tableType(this.#tables.length - 1));
    return entries.length > 0 ? { kind: "field", entries, from } : undefined;
  }

  #upTo(end: number, length = NEAR): string {
    return this.before.slice(Math.max(end - length, 0), end);
  }

  /** What a string that opens at a place can hold. */
  #strings(quote: number): Entry[] {
    const lead = this.#upTo(quote);
    const named = (names: string[]) => names.map((name) => ({ name, type: "", doc: "" }));
    if (/\brequire\s*\(?\s*$/.test(lead)) {
      const own = this.files.filter((name) => name.endsWith(".lua")).map((name) => name.slice(0, -4));
      return [...this.reference.modules, ...named(own.map((name) => name.replaceAll("/", ".")))];
    }
    if (/\bkugi\.on\s*\(\s*$/.test(lead)) return this.reference.events;
    const field = /(\w+)\s*=\s*$/.exec(lead)?.[1];
    const callee = /([\w.]+)\s*\(?\s*$/.exec(lead)?.[1];
    const type = field
      ? this.reference.member(this.#tableType(this.#tables.length - 1), field)?.type
      : this.#function(callee)?.params?.[0];
    if (type?.includes("kugi.Color")) return named(COLOURS.split(" "));
    const takesFile = ["image", "font", "file", "sound"].includes(field ?? "");
    const assets = this.files.filter((name) => takesFile && !name.endsWith(".lua"));
    return named([
      ...this.reference.choices(type ?? ""),
      ...assets.map((name) => name.replace(/^assets\//, "")),
    ]);
  }

  /** The class of the fields of an open table: from the function that it is for, or the field that holds it. */
  #tableType(depth: number): string | undefined {
    const start = this.#tables[depth];
    if (start === undefined) return undefined;
    const field = /(\w+)\s*=\s*$/.exec(this.#upTo(start))?.[1];
    if (field) return this.reference.member(this.#tableType(depth - 1), field)?.type;
    return this.#calleeOf(start)?.params?.[0];
  }

  #calleeOf(table: number): Entry | undefined {
    return this.#function(/([\w.:]+)\s*\(?\s*$/.exec(this.#upTo(table))?.[1]);
  }

  #function(path: string | undefined): Entry | undefined {
    const [, owner, name] = /^(?:(.*)[.:])?(\w+)$/.exec(path ?? "") ?? [];
    if (!name) return undefined;
    if (owner) return this.reference.member(this.#typeOf(owner), name);
    return this.reference.modules.find((module) => `require ${module.name}` === this.#typeOf(name));
  }

  #typeOf(path: string): string | undefined {
    const [name = "", ...fields] = path.split(".");
    return fields.reduce((type, field) => this.reference.member(type, field)?.type, this.#typeOfName(name));
  }

  #typeOfName(name: string): string | undefined {
    if (name === "kugi") return "kugi";
    if (name === "self") {
      const made = this.#tables.map((table) => this.#calleeOf(table)?.returns);
      return made.findLast((type) => this.reference.member(type, "alive")) ?? "kugi.Part";
    }
    const assignment = new RegExp(
      `\\b${name}\\s*=\\s*(?:require\\s*\\(?\\s*["']([\\w.]+)|kugi\\.(\\w+))`,
      "g",
    );
    const [, module, maker] = [...this.before.matchAll(assignment)].at(-1) ?? [];
    if (module) return `require ${module}`;
    return (maker && this.reference.member("kugi", maker)?.returns) || USUAL_TYPES.get(name);
  }
}
