/** Completion and hover help, for CodeMirror. */
import {
  acceptCompletion,
  autocompletion,
  type Completion,
  type CompletionContext,
  completeAnyWord,
  completionKeymap,
  selectedCompletion,
  selectedCompletionIndex,
  snippet,
} from "@codemirror/autocomplete";
import { type EditorState, type Extension, Prec } from "@codemirror/state";
import { EditorView, hoverTooltip, keymap } from "@codemirror/view";
import { element } from "../common/dom.ts";
import { type Choices, Context } from "./context.ts";
import { explain } from "./help.ts";
import type { Entry, Reference } from "./reference.ts";

const LUA_WORDS =
  "kugi require local function return ipairs pairs print tostring tonumber math string table " +
  "if then elseif else end for in do while repeat until break and or not true false nil";
const LIBRARIES = new Map([
  ["math", "abs ceil floor max min sqrt sin cos tan atan exp log pi huge random rad deg"],
  ["string", "format len sub rep upper lower find match gmatch gsub"],
  ["table", "insert remove concat sort unpack move"],
]);

const asOptions = (words: string) => words.split(" ").map((label) => ({ label, type: "name" }));

/** What to write for an entry, with `#{}` at each place to fill in. */
function template(entry: Entry, kind: Choices["kind"], comma: string): string {
  if (kind === "string") return entry.name;
  if (kind === "field") {
    const callback = /^fun\((.*?)\)/.exec(entry.type)?.[1]?.replace(/: [^,]*/g, "");
    return `${entry.name} = ${callback === undefined ? "#{}" : `function(${callback})\n\t#{}\nend`}${comma}`;
  }
  if (!entry.params) return entry.name;
  if (/Fields\b|^(patterns|paths|curves)\./.test(entry.params[0] ?? "") && entry.params.length === 1) {
    return `${entry.name} { #{} }`;
  }
  return entry.params.length > 0 ? `${entry.name}(#{})` : `${entry.name}()`;
}

/** Whether Enter is for the selected completion. After a whole name, or any word of one's own, it is for a new line. */
function isMeant(state: EditorState): boolean {
  const { type, label = "" } = selectedCompletion(state) ?? {};
  const { head } = state.selection.main;
  const isWhole = state.sliceDoc(head - label.length, head) === label;
  return (selectedCompletionIndex(state) ?? 0) > 0 || type === "template" || (type === "name" && !isWhole);
}

export function assistance(
  reference: Reference,
  files: () => string[],
  showHint: (entry?: Entry) => void,
): Extension {
  const contextAt = (state: EditorState, place: number) =>
    new Context(reference, state.sliceDoc(0, place), files());

  function complete(request: CompletionContext) {
    const { state, pos } = request;
    const context = contextAt(state, pos);
    const choices = context.choices();
    const library = LIBRARIES.get(request.matchBefore(/\w+\.\w*/)?.text.split(".")[0] ?? "");
    if (context.isInComment) return null;
    if (choices && library) return { from: choices.from, options: asOptions(library), validFor: /^\w*$/ };
    if (!choices) return completeWord(request);
    // After a comma, Enter should start a new line.
    if (choices.kind === "field" && choices.from === pos && !request.explicit) return null;
    const rest = state.sliceDoc(pos, state.doc.lineAt(pos).to);
    const isRewrite = /^\w*\s*[={(]/.test(rest);
    const comma = /^\s*[,}]/.test(rest) ? "" : ",";
    const option = (entry: Entry, place: number): Completion => ({
      label: entry.name,
      type: isRewrite || template(entry, choices.kind, "") === entry.name ? "name" : "template",
      apply: isRewrite ? entry.name : snippet(template(entry, choices.kind, comma)),
      info: entry.doc ? () => explain(entry) : undefined,
      // A part's own fields come before those that all parts share, and functions before values.
      boost: (entry.params ? 20 : 0) - place / 10,
    });
    return { from: choices.from, options: choices.entries.map(option), validFor: /^\w*$/ };
  }

  async function completeWord(request: CompletionContext) {
    const word = request.matchBefore(/\b[A-Za-z_]\w*/);
    const isKeyword = LUA_WORDS.split(" ").includes(word?.text ?? "");
    if (!request.explicit && (!word || word.text.length < 2 || isKeyword)) return null;
    const seen = (await completeAnyWord(request))?.options.map((it) => it.label) ?? [];
    const words = new Set([...LUA_WORDS.split(" "), ...seen.filter((it) => !/^\d/.test(it))]);
    return { from: word?.from ?? request.pos, options: [...words].map((label) => ({ label, type: "word" })) };
  }

  function entryAt(state: EditorState, place: number) {
    const word = state.wordAt(place);
    if (!word) return undefined;
    const choices = contextAt(state, word.to).choices();
    const entry = choices?.entries.find((it) => it.name === state.sliceDoc(choices.from, word.to));
    return entry?.doc ? { word, entry } : undefined;
  }

  return [
    autocompletion({ override: [complete], icons: false, defaultKeymap: false }),
    Prec.high(
      keymap.of([
        { key: "Tab", run: acceptCompletion },
        { key: "Enter", run: (view) => isMeant(view.state) && acceptCompletion(view) },
        ...completionKeymap.filter(({ key }) => key !== "Enter"),
      ]),
    ),
    hoverTooltip(({ state }, place) => {
      const found = entryAt(state, place);
      if (!found) return null;
      const dom = element("div", { className: "explanation" }, explain(found.entry));
      return { pos: found.word.from, end: found.word.to, above: true, create: () => ({ dom }) };
    }),
    // The same help, for those who have no pointer.
    EditorView.updateListener.of(({ selectionSet, state }) => {
      if (selectionSet) showHint(entryAt(state, state.selection.main.head)?.entry);
    }),
  ];
}
