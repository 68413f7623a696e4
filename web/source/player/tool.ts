/** The player's small round buttons. */
import { element } from "../common/dom.ts";

/** Strokes in a box of 24 by 24, by the name of what the button does. */
const ICONS = {
  Restart: "M5 12a7 7 0 1 0 2.3-5.2M7 3v4h4",
  Pause: "M9 6v12M15 6v12",
  Resume: "M8 5.5v13l10-6.5z",
  Mute: "M4 10v4h3l5 4V6l-5 4zM15.5 9.5a3.5 3.5 0 0 1 0 5M18 7a7 7 0 0 1 0 10",
  Unmute: "M4 10v4h3l5 4V6l-5 4zM16 9.5l5 5M21 9.5l-5 5",
  "Full screen": "M5 9V5h4M15 5h4v4M19 15v4h-4M9 19H5v-4",
};

export class Tool {
  readonly button: HTMLButtonElement;

  constructor(name: keyof typeof ICONS, act: () => void) {
    this.button = element("button", { onclick: act });
    this.become(name);
  }

  become(name: keyof typeof ICONS): void {
    this.button.title = this.button.ariaLabel = name;
    this.button.innerHTML = `<svg viewBox="0 0 24 24" aria-hidden="true"><path d="${ICONS[name]}"/></svg>`;
  }
}
