/** The list of a level's errors and warnings. */
import type { Fault } from "../engine/messages.ts";
import { describe, type Player } from "../player/player.ts";
import { element } from "../shared/dom.ts";

export interface Problem extends Fault {
  severity: "error" | "warning";
}

/** While a version is refused, the lines of the running one's faults are out of date. */
export function problemsOf({ refusal, status }: Player): Problem[] {
  if (refusal) return [{ ...refusal, severity: "error" }];
  return [
    ...(status?.faults ?? []).map((fault): Problem => ({ ...fault, severity: "error" })),
    ...(status?.warnings ?? []).map((fault): Problem => ({ ...fault, severity: "warning" })),
  ];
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
