/** A slider and a number for each of a level's parameters. */

import { element, onChange } from "../common/dom.ts";
import type { Param } from "../engine/messages.ts";

/** `set` gets no value for a parameter that is back at its default. */
export function sliders(
  root: HTMLElement,
  set: (name: string, value?: number) => void,
): (params: Param[]) => void {
  let inputs: HTMLInputElement[][] = [];
  let shown: Param[] = [];

  function row({ name, min, max, whole, default: usual }: Omit<Param, "value">): HTMLElement {
    const hasRange = min !== null && max !== null;
    const bounds = { min: String(min ?? ""), max: String(max ?? "") };
    // A round step, of a hundredth to a thousandth of the range.
    const step = whole || !hasRange ? 1 : 10 ** Math.floor(Math.log10((max - min || 1) / 100));
    const slider = element("input", { type: "range", ...bounds, step: String(step), ariaLabel: name });
    const number = element("input", {
      type: "number",
      ...bounds,
      step: whole ? "1" : "any",
      ariaLabel: `${name} as a number`,
    });
    const take = (from: HTMLInputElement, to: HTMLInputElement) => () => {
      if (from.value === "" || !from.checkValidity()) return;
      to.value = from.value;
      set(name, from.valueAsNumber === usual ? undefined : from.valueAsNumber);
    };
    [slider.oninput, number.oninput] = [take(slider, number), take(number, slider)];
    number.onchange = () => number.reportValidity();
    number.onblur = () => number.checkValidity() || show(shown);
    const reset = () => {
      slider.value = number.value = String(usual);
      set(name);
    };
    inputs.push([slider, number]);
    const resetter = element(
      "button",
      { onclick: reset, title: `Back to ${usual}`, ariaLabel: `Reset ${name}` },
      "↺",
    );
    return element(
      "div",
      {},
      element("span", {}, name),
      hasRange ? slider : element("span"),
      number,
      resetter,
    );
  }

  // Rebuilding a slider would end its drag.
  const build = onChange((shapes: Omit<Param, "value">[]) => {
    inputs = [];
    root.replaceChildren(...shapes.map(row));
  });
  function show(params: Param[]): void {
    shown = params;
    build(params.map(({ value: _, ...shape }) => shape));
    params.forEach(({ value, default: usual }, place) => {
      const pair = inputs[place] ?? [];
      const isInUse = pair.some((input) => input.matches(":focus, :active"));
      if (!isInUse) for (const input of pair) input.value = String(value);
      root.children[place]?.classList.toggle("is-moved", value !== usual);
    });
  }
  return show;
}
