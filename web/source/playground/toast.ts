/** A passing message. */
import { byId } from "../common/dom.ts";

let timer: ReturnType<typeof setTimeout> | undefined;

export function toast(text: string, isBad = false): void {
  const shown = Object.assign(byId("toast"), { textContent: text, className: isBad ? "bad" : "" });
  clearTimeout(timer);
  timer = setTimeout(() => shown.replaceChildren(), isBad ? 12_000 : 7000);
}

/** Tells the user if an action fails. */
export async function attempt(action: () => unknown): Promise<void> {
  try {
    await action();
  } catch (why) {
    toast(why instanceof Error ? why.message : String(why), true);
  }
}
