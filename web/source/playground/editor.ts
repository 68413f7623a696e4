/** The code editor. Each file of a level keeps its own cursor and undo. */
import { closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import {
  bracketMatching,
  HighlightStyle,
  indentOnInput,
  StreamLanguage,
  syntaxHighlighting,
} from "@codemirror/language";
import { lua } from "@codemirror/legacy-modes/mode/lua";
import { type Diagnostic, lintGutter, lintKeymap, setDiagnostics } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { EditorState, type Extension } from "@codemirror/state";
import { drawSelection, EditorView, highlightActiveLine, keymap, lineNumbers } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import type { Problem } from "./problems.ts";
import { typing } from "./typing.ts";

const COLOURS = HighlightStyle.define([
  { tag: tags.comment, color: "#8590a8" },
  { tag: tags.keyword, color: "#f08fb4" },
  { tag: tags.string, color: "var(--good)" },
  { tag: tags.number, color: "var(--brass)" },
  { tag: tags.standard(tags.variableName), color: "var(--steel)" },
]);

const LOOK = EditorView.theme(
  {
    "&": { height: "100%" },
    "&.cm-focused": { outline: "none" },
    ".cm-scroller": { fontFamily: "var(--code)", lineHeight: "1.55" },
    ".cm-content": { padding: "8px 0 30px" },
    ".cm-gutters": { background: "var(--panel)", color: "#69738a", border: "0" },
    ".cm-cursor": { borderLeft: "2px solid var(--brass)" },
    ".cm-activeLine": { background: "#ffffff08" },
    "&.cm-focused > .cm-scroller > .cm-selectionLayer .cm-selectionBackground": { background: "#35507a" },
    ".cm-tooltip": { background: "var(--raised)", border: "1px solid #394157", borderRadius: "6px" },
    ".cm-tooltip-autocomplete ul li[aria-selected]": { background: "var(--brass)", color: "var(--bar)" },
    ".cm-tooltip.cm-tooltip-autocomplete > ul": { fontFamily: "var(--code)", minWidth: "170px" },
    ".cm-tooltip.cm-tooltip-autocomplete > ul > li": { padding: "3px 10px" },
    ".cm-completionInfo, .explanation": { padding: "8px 10px", maxWidth: "360px" },
    ".cm-lintRange-error": { backgroundColor: "#ff758222" },
  },
  { dark: true },
);

export class Editor {
  readonly #view: EditorView;
  readonly #extensions: Extension;
  readonly #states = new Map<string, EditorState>();
  #file = "";

  constructor(parent: HTMLElement, assistance: Extension, edited: (file: string, text: string) => void) {
    this.#extensions = [
      [
        lineNumbers(),
        lintGutter(),
        history(),
        drawSelection(),
        highlightActiveLine(),
        EditorView.lineWrapping,
      ],
      [
        assistance,
        typing,
        StreamLanguage.define(lua),
        syntaxHighlighting(COLOURS),
        indentOnInput(),
        bracketMatching(),
      ],
      [closeBrackets(), LOOK],
      keymap.of([
        // The page restarts the machine at this key.
        { key: "Mod-Enter", run: () => true },
        ...closeBracketsKeymap,
        ...defaultKeymap,
        ...searchKeymap,
        ...historyKeymap,
        ...lintKeymap,
        indentWithTab,
      ]),
      EditorView.contentAttributes.of({ "aria-label": "Lua code. Press Escape and then Tab to leave it." }),
      // A file that is dropped is added to the level, and not pasted.
      EditorView.domEventHandlers({ drop: (event) => event.dataTransfer?.types.includes("Files") }),
      EditorView.updateListener.of((update) => {
        if (update.docChanged) edited(this.#file, update.state.doc.toString());
      }),
    ];
    this.#view = new EditorView({ parent });
    // An error, or a phone's keyboard, takes room from the editor.
    const keepCursorInView = () => this.#view.hasFocus && this.#view.dispatch({ scrollIntoView: true });
    new ResizeObserver(keepCursorInView).observe(parent);
  }

  get file(): string {
    return this.#file;
  }

  /** Drops the undo history of every file. */
  forget(): void {
    this.#states.clear();
    this.#file = "";
  }

  show(file: string, text: string): void {
    if (this.#file) this.#states.set(this.#file, this.#view.state);
    const known = this.#states.get(file);
    this.#file = file;
    const isKnown = known?.doc.toString() === text;
    this.#view.setState(isKnown ? known : EditorState.create({ doc: text, extensions: this.#extensions }));
    this.#view.dispatch({ scrollIntoView: true });
  }

  mark(problems: Problem[]): void {
    const { state } = this.#view;
    const diagnostics = problems.flatMap(({ file, line, message, severity }): Diagnostic[] => {
      if (file !== this.#file || !line) return [];
      const { from, to, text } = this.#line(line);
      return [{ from: from + text.length - text.trimStart().length, to, message, severity }];
    });
    this.#view.dispatch(setDiagnostics(state, diagnostics));
  }

  focus(): void {
    this.#view.focus();
  }

  goTo(line: number): void {
    this.#select(this.#line(line).to);
  }

  /** Adds code at the end, and selects its first number. */
  append(code: string): void {
    const { doc } = this.#view.state;
    const insert = `${doc.line(doc.lines).length > 0 ? "\n" : ""}\n${code}\n`;
    this.#view.dispatch({ changes: { from: doc.length, insert } });
    const number = /\d[\d.]*/.exec(insert);
    const from = doc.length + (number?.index ?? 0);
    this.#select(from, from + (number?.[0].length ?? 0));
  }

  #line(number: number) {
    const { doc } = this.#view.state;
    return doc.line(Math.min(number, doc.lines));
  }

  #select(anchor: number, head = anchor): void {
    this.#view.dispatch({
      selection: { anchor, head },
      effects: EditorView.scrollIntoView(anchor, { y: "center" }),
    });
    this.#view.focus();
  }
}
