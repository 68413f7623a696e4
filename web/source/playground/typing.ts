/** Indentation and commas, as Lua is typed. */
import { indentService } from "@codemirror/language";
import { EditorState, type Extension } from "@codemirror/state";
import { EditorView, keymap } from "@codemirror/view";
import { CLOSES, OPENS, TOKEN } from "./context.ts";

const CLOSERS_AT_START = /^\s*((end|until|else|elseif)\b|[})])[\s})]*/;

/** A line such as `kugi.on("tick", function()` opens two things, and is worth one step. */
export function stepAfter(line: string): number {
  const tokens = line.replace(CLOSERS_AT_START, "").match(TOKEN) ?? [];
  const opened = tokens.reduce(
    (sum, token) => Math.max(sum + Number(OPENS.has(token)) - Number(CLOSES.has(token)), 0),
    0,
  );
  return Number(opened > 0 || /^\s*else(if)?\b/.test(line));
}

const indentation = indentService.of((context, place) => {
  const line = context.lineAt(place, 1);
  let above =
    line.from > 0
      ? context.lineAt(context.simulatedBreak === line.from ? line.from : line.from - 1, -1)
      : undefined;
  while (above && above.text.trim() === "" && above.from > 0) above = context.lineAt(above.from - 1, -1);
  if (!above) return 0;
  const closes = CLOSERS_AT_START.test(context.textAfterPos(place, 1));
  return Math.max(
    context.lineIndent(above.from, -1) + context.unit * (stepAfter(above.text) - Number(closes)),
    0,
  );
});

/** Completion writes a field with its comma, and leaves the cursor before that. */
function passComma(view: EditorView): boolean {
  const { head, empty } = view.state.selection.main;
  const isBefore = empty && view.state.sliceDoc(head, view.state.doc.lineAt(head).to) === ",";
  if (isBefore) view.dispatch({ selection: { anchor: head + 1 } });
  return isBefore;
}

export const typing: Extension = [
  indentation,
  EditorState.languageData.of(() => [{ indentOnInput: /^\s*(end|until|else|elseif|[})])\w?$/ }]),
  EditorView.inputHandler.of((view, _from, _to, text) => text === "," && passComma(view)),
  keymap.of([
    {
      key: "Enter",
      run: (view) => {
        passComma(view);
        return false;
      },
    },
  ]),
];
