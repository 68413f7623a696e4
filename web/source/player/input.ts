/** Turns keys, the pointer and touches into requests to the engine. */

import { element } from "../common/dom.ts";
import type { Place, Request } from "../engine/messages.ts";
import { keyOf } from "./keys.ts";

const CAPTIONS: Record<string, string> = {
  left: "←",
  right: "→",
  up: "↑",
  down: "↓",
  enter: "Enter",
  space: "Space",
  lshift: "⇧ left",
  rshift: "⇧ right",
};

export class Input {
  /** Each key that is down, by what holds it: a place on the keyboard, or a finger. */
  readonly #held = new Map<string | number, string>();

  constructor(
    stage: HTMLElement,
    private readonly pad: HTMLElement,
    private readonly send: (request: Request) => void,
  ) {
    stage.addEventListener("keydown", (event) => {
      const key = keyOf(event);
      if (!key || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      this.#press(event.code, key);
    });
    stage.addEventListener("keyup", (event) => {
      this.#release(event.code);
      // Windows sends one release for two held Shift keys, and macOS none while Command is down.
      if (!event.shiftKey) for (const side of ["ShiftLeft", "ShiftRight"]) this.#release(side);
      if (event.key === "Meta") this.releaseAll();
    });
    stage.addEventListener("blur", () => this.releaseAll());
    pad.addEventListener("contextmenu", (event) => event.preventDefault());
    this.#followPointer(stage);
  }

  /** A finger has no way to hover, so it aims while it is down and clicks as it lifts. */
  #followPointer(stage: HTMLElement): void {
    const placeOf = (event: PointerEvent): Place => {
      const box = stage.getBoundingClientRect();
      return [(event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height];
    };
    const click = (event: PointerEvent, byMouse: boolean) => {
      this.send({ type: "point", place: placeOf(event) });
      if (event.button === 0 && (event.pointerType === "mouse") === byMouse) {
        this.send({ type: "click", place: placeOf(event) });
      }
    };
    stage.addEventListener("pointermove", (event) => this.send({ type: "point", place: placeOf(event) }));
    stage.addEventListener("pointerdown", (event) => click(event, true));
    stage.addEventListener("pointerup", (event) => click(event, false));
    stage.addEventListener("pointerleave", (event) => {
      if (event.pointerType === "mouse") this.send({ type: "point", place: null });
    });
  }

  /** Keeps the buttons that it has, as a finger may be on one. */
  showButtons(keys: string[]): void {
    const buttons = [...this.pad.querySelectorAll("button")];
    for (const button of buttons) if (!keys.includes(button.value)) button.remove();
    keys.forEach((key, place) => {
      if (!buttons.some((button) => button.value === key)) {
        this.pad.insertBefore(this.#button(key), this.pad.children[place] ?? null);
      }
      this.pad.children[place]?.classList.toggle("starts-right", place === Math.floor(keys.length / 2));
    });
  }

  #button(key: string): HTMLButtonElement {
    const caption = CAPTIONS[key] ?? key.toUpperCase();
    const button = element("button", { value: key, ariaLabel: `Key ${key}`, tabIndex: -1 }, caption);
    button.addEventListener("pointerdown", (event) => {
      event.preventDefault();
      button.setPointerCapture(event.pointerId);
      button.classList.add("is-down");
      this.#press(event.pointerId, key);
    });
    button.addEventListener("lostpointercapture", (event) => {
      button.classList.remove("is-down");
      this.#release(event.pointerId);
    });
    return button;
  }

  #press(holder: string | number, key: string): void {
    if (this.#held.has(holder)) return;
    this.#held.set(holder, key);
    this.send({ type: "key", key, down: true });
  }

  #release(holder: string | number): void {
    const key = this.#held.get(holder);
    this.#held.delete(holder);
    if (key && ![...this.#held.values()].includes(key)) this.send({ type: "key", key, down: false });
  }

  releaseAll(): void {
    for (const holder of [...this.#held.keys()]) this.#release(holder);
  }
}
