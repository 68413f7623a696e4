/** A machine in an element of a page, with its controls. The packed page and the playground both use it. */

import { element, onChange } from "../common/dom.ts";
import { isBundled, type Level, type Wishes } from "../common/level.ts";
import type { Board, Fault, Loading, Status } from "../engine/messages.ts";
import { Engine, type Report } from "./engine.ts";
import { Input } from "./input.ts";
import { buttonsFor, keysNamedIn } from "./keys.ts";
import { Speaker } from "./speaker.ts";
import { Tool } from "./tool.ts";

/** Past this, more pixels cost a phone much and show little. */
const MOST_DENSITY = 3;
const IDLE_MILLISECONDS = 2500;
/** A key that comes sooner after the end of a game was still meant for the game. */
const SETTLING_MILLISECONDS = 1000;

export function describe({ file, line, message }: Fault): string {
  return `${file}${line ? `:${line}` : ""}: ${message}`;
}

export class Player {
  status: Status | undefined;
  /** Why the last version of the level did not load. */
  refusal: Fault | null = null;

  readonly #stage = element("div", {
    className: "stage",
    tabIndex: 0,
    role: "application",
    ariaLabel: "The machine. While it has the focus, keys go to it.",
  });
  readonly #curtain = element("div", { className: "curtain", role: "status" }, "Loading…");
  readonly #pauser = new Tool("Pause", () => this.#setPaused(!this.#isPaused));
  readonly #muter = new Tool("Mute", () => this.#toggleMute());
  readonly #speaker = new Speaker();
  readonly #engine: Engine;
  readonly #input: Input;
  #level: Level | undefined;
  #wishes: Wishes = {};
  #seed = "1";
  #namedKeys = keysNamedIn("");
  #endedAt = 0;
  /** Any status that comes meanwhile is of the level before. */
  #isOpening = false;
  #isPaused = false;
  /** Why the engine does not run. */
  #failure: string | undefined;

  /** `changed` is called when the status or the refusal may have changed. */
  constructor(
    private readonly root: HTMLElement,
    compressed: Uint8Array,
    private readonly changed: () => void,
  ) {
    const pad = element("div", { className: "pad" });
    const tools = [
      new Tool("Restart", () => this.restart()),
      this.#pauser,
      this.#muter,
      new Tool("Full screen", () => this.#toggleFullScreen()),
    ];
    const bar = element("div", { className: "tools" }, ...tools.map((tool) => tool.button));
    root.classList.add("player");
    root.replaceChildren(this.#stage, this.#curtain, bar, pad);
    this.#engine = new Engine(compressed, this.#stage, (report) => this.#hear(report));
    this.#input = new Input(this.#stage, pad, (request) => this.#engine.send(request));

    // After a click with the pointer, Space and Enter belong to the level and not to the button.
    root.addEventListener("click", (event) => event.detail > 0 && this.focus());
    this.#stage.addEventListener("keydown", ({ key, repeat }) => {
      const isSettled = this.status?.hasEnded && performance.now() > this.#endedAt + SETTLING_MILLISECONDS;
      if (key === "Enter" && !repeat && isSettled) this.restart();
    });
    root.addEventListener("touchstart", () => root.classList.add("is-touched"), { passive: true });
    for (const gesture of ["keydown", "pointerdown", "pointerup"]) {
      addEventListener(gesture, () => this.#speaker.unlock(), true);
    }
    document.addEventListener("visibilitychange", () => this.#setPaused(this.#isPaused));
    this.#followSize();
    this.#hideToolsWhenIdle();
  }

  focus(): void {
    this.#stage.focus({ preventScroll: true });
  }

  open(level: Level, wishes: Wishes = {}): void {
    [this.status, this.refusal, this.#isOpening] = [undefined, null, true];
    this.#start("open", level, wishes);
  }

  restart(): void {
    if (this.#level) this.#start("restart", this.#level, { seed: this.#wishes.seed });
  }

  /** Rebuilds the board with the balls in flight. If that fails, the last good version runs on. */
  reload(level: Level): void {
    this.#load(this.status?.hasEnded ? "restart" : "reload", level);
  }

  #start(how: Loading, level: Level, wishes: Wishes): void {
    this.#wishes = wishes;
    this.#seed = wishes.seed ?? level.seed ?? String(1 + Math.floor(Math.random() * 999_999));
    this.#setPaused(wishes.pause !== undefined);
    this.#load(how, level);
  }

  #load(how: Loading, level: Level): void {
    [this.#level, this.#failure] = [level, undefined];
    const isOwnLua = (name: string) => name === level.name || (name.endsWith(".lua") && !isBundled(name));
    const scripts = [...level.files].filter(([name]) => isOwnLua(name));
    this.#namedKeys = keysNamedIn(scripts.map(([, bytes]) => new TextDecoder().decode(bytes)).join("\n"));
    this.#engine.send({ type: "load", how, level, seed: this.#seed, skipTo: this.#wishes.pause });
  }

  #setPaused(isPaused: boolean): void {
    this.#isPaused = isPaused;
    this.#pauser.become(isPaused ? "Resume" : "Pause");
    this.#input.releaseAll();
    this.#engine.send({ type: "pause", paused: isPaused || document.hidden });
  }

  #toggleMute(): void {
    this.#speaker.isMuted = !this.#speaker.isMuted;
    this.#muter.become(this.#speaker.isMuted ? "Unmute" : "Mute");
  }

  /** An iPhone has no full screen for pages, so there it fills the window. */
  #toggleFullScreen(): void {
    if (!document.fullscreenEnabled) this.root.classList.toggle("fills-window");
    else if (document.fullscreenElement) void document.exitFullscreen();
    else void this.root.requestFullscreen();
  }

  #followSize(): void {
    const measure = () => {
      const density = Math.min(devicePixelRatio, MOST_DENSITY);
      const box = this.#stage.getBoundingClientRect();
      const [width, height] = [Math.round(box.width * density), Math.round(box.height * density)];
      this.#engine.send({ type: "size", width, height, density });
    };
    // Moving to another monitor changes the density and not the size.
    const watchDensity = () => {
      measure();
      matchMedia(`(resolution: ${devicePixelRatio}dppx)`).addEventListener("change", watchDensity, {
        once: true,
      });
    };
    new ResizeObserver(measure).observe(this.#stage);
    watchDensity();
  }

  #hideToolsWhenIdle(): void {
    let timer: ReturnType<typeof setTimeout> | undefined;
    const stir = () => {
      this.root.classList.remove("is-idle");
      clearTimeout(timer);
      timer = setTimeout(() => this.root.classList.add("is-idle"), IDLE_MILLISECONDS);
    };
    this.#stage.addEventListener("pointermove", (event) => event.pointerType === "mouse" && stir());
    // Any sooner, and the tap that shows them would press one.
    this.root.addEventListener("click", stir);
    stir();
  }

  #hear(report: Report): void {
    if (report.type === "sound") {
      this.#speaker.play(report.samples);
      return;
    }
    if (report.type === "status") {
      if (this.#isOpening) return;
      if (report.status.hasEnded && !this.status?.hasEnded) this.#endedAt = performance.now();
      this.status = report.status;
    } else if (report.type === "loaded") {
      [this.refusal, this.#isOpening] = [report.refusal, false];
      if (!report.hasGame) this.status = undefined;
    } else {
      [this.#failure, this.status] = [report.message, undefined];
    }
    const { askedKeys = [], hearsKeys, hearsClicks, board } = this.status ?? {};
    this.#input.showButtons(buttonsFor(askedKeys, hearsKeys ? this.#namedKeys : undefined));
    this.#stage.classList.toggle("takes-clicks", hearsClicks === true);
    this.root.classList.toggle("is-empty", !this.status);
    this.#tint(board ?? null);
    this.#showCurtain(this.#curtainNow());
    this.changed();
  }

  readonly #tint = onChange((board: Board | null) => {
    if (board) this.root.style.setProperty("--board", `rgb(${board.background.slice(0, 3).join(" ")})`);
  });

  #curtainNow(): Curtain | null {
    const { status } = this;
    if (this.#failure) return { text: this.#failure, button: "Try again" };
    if (!status && this.refusal) return { text: "The level does not load." };
    if (!status) return { text: "Loading…" };
    if (!status.still || !(status.hasEnded || this.#isPaused)) return null;
    const text = `${status.still.time.toFixed(2)} s · seed ${status.seed} · hash ${status.still.hash}`;
    return { text, button: status.hasEnded ? "Play again" : "Resume", isLow: true };
  }

  readonly #showCurtain = onChange((curtain: Curtain | null) => {
    const act = () => {
      if (curtain?.button === "Resume") this.#setPaused(false);
      else this.restart();
      this.focus();
    };
    const button = curtain?.button ? [element("button", { onclick: act }, curtain.button)] : [];
    this.#curtain.hidden = !curtain;
    this.#curtain.classList.toggle("is-low", curtain?.isLow === true);
    this.#curtain.replaceChildren(element("p", {}, curtain?.text ?? ""), ...button);
  });
}

/** A card over the board, or a low bar beneath it. */
interface Curtain {
  text: string;
  button?: "Try again" | "Play again" | "Resume";
  isLow?: boolean;
}
