/** The list of a level's errors and warnings. */

import { element } from "../common/dom.ts";
import type { Fault } from "../engine/messages.ts";
import { describe, type Player } from "../player/player.ts";

export interface Problem extends Fault {
  severity: "error" | "warning";
}

/** The engine knows only the line on which a part's table starts. This finds that of the field which it names. */
export function pinpoint(fault: Fault, lua: string): Fault {
  const field = /^\w+(?::| has no field) [^']*'(\w+)'/.exec(fault.message)?.[1];
  if (!fault.line || !field) return fault;
  const lines = lua.split("\n").slice(fault.line - 1);
  let depth = 0;
  for (const [offset, line] of lines.entries()) {
    if (new RegExp(`(^|[{,])\\s*${field}\\s*=`).test(line)) return { ...fault, line: fault.line + offset };
    depth += line.split("{").length - line.split("}").length;
    if (depth <= 0) break;
  }
  return fault;
}

/** While a version is refused, the lines of the running one's faults are out of date. */
export function problemsOf({ refusal, status }: Player, texts: Map<string, string>): Problem[] {
  const as = (severity: Problem["severity"]) => (fault: Fault) => ({
    ...pinpoint(fault, texts.get(fault.file) ?? ""),
    severity,
  });
  if (refusal) return [as("error")(refusal)];
  return [...(status?.faults ?? []).map(as("error")), ...(status?.warnings ?? []).map(as("warning"))];
}

export function listProblems(
  root: HTMLElement,
  problems: Problem[],
  visit: (problem: Problem) => void,
): void {
  const row = (problem: Problem) => {
    const properties = { className: problem.severity, title: problem.traceback.join("\n") };
    return element("button", { ...properties, onclick: () => visit(problem) }, describe(problem));
  };
  root.replaceChildren(...problems.map(row));
}
