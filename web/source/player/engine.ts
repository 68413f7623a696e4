/** The page's end of the worker. It gives it canvases, and replaces it if it crashes or is stuck. */
import script from "built:worker";
import type { News, Request } from "../engine/messages.ts";

/** A worker that has not heard a request to load by then is replaced. A reload would rather keep its balls. */
const PATIENCE_MILLISECONDS = { open: 3000, restart: 3000, reload: 20_000 };
/** The graphics get so many chances in a row. The first is WebGPU's, if the browser has that. */
const MOST_FAILURES = 4;
const RECOVERED_MILLISECONDS = 10_000;

export const NO_GRAPHICS =
  "This machine needs WebGPU or WebGL2, and cannot get either from this browser. " +
  "Turn on graphics acceleration in its settings, or try another browser.";
export const TOO_OLD = "This browser cannot run the machine. Try a current Chrome, Edge, Firefox or Safari.";

export type Report = Exclude<News, { type: "heard" | "canvasFailed" | "crashed" }> | Stop;

interface Stop {
  type: "stopped";
  message: string;
}

export class Engine {
  #worker: Worker | undefined;
  #canvas: HTMLCanvasElement | undefined;
  #failures = { count: 0, at: 0 };
  #hasWebGpu = "gpu" in navigator;
  #watchdog: ReturnType<typeof setTimeout> | undefined;
  /** The last of each request that a new worker must hear again. */
  readonly #standing = new Map<string, Request>();
  readonly #scriptUrl = URL.createObjectURL(new Blob([script], { type: "text/javascript" }));

  constructor(
    private readonly compressed: Uint8Array,
    private readonly stage: HTMLElement,
    private readonly report: (report: Report) => void,
  ) {}

  send(request: Request): void {
    if (request.type === "size" || request.type === "pause") this.#standing.set(request.type, request);
    if (request.type !== "load") {
      this.#worker?.postMessage(request);
      return;
    }
    const afresh = () => this.#start(request);
    if (!this.#worker) {
      afresh();
      return;
    }
    clearTimeout(this.#watchdog);
    this.#watchdog = setTimeout(afresh, PATIENCE_MILLISECONDS[request.how]);
    this.#worker.postMessage(request);
  }

  #start(load: Request): void {
    this.#worker?.terminate();
    if (!("OffscreenCanvas" in window && "WebAssembly" in window)) {
      this.#stop(TOO_OLD);
      return;
    }
    this.#worker = new Worker(this.#scriptUrl);
    this.#worker.onmessage = ({ data }: MessageEvent<News>) => this.#hear(data);
    // Once its script has started, it reports its own errors.
    this.#worker.onerror = () => this.#stop(TOO_OLD);
    this.#worker.postMessage({ type: "boot", compressed: this.compressed } satisfies Request);
    this.#giveCanvas();
    for (const request of [...this.#standing.values(), load]) this.#worker.postMessage(request);
  }

  /** A canvas keeps the first kind of context that it is asked for, so each attempt needs a new one. */
  #giveCanvas(): void {
    this.#canvas?.remove();
    this.#canvas = document.createElement("canvas");
    this.#canvas.dataset.graphics = this.#hasWebGpu ? "webgpu" : "webgl2";
    this.stage.prepend(this.#canvas);
    const canvas = this.#canvas.transferControlToOffscreen();
    const request: Request = { type: "canvas", canvas, withWebGpu: this.#hasWebGpu };
    this.#worker?.postMessage(request, [canvas]);
  }

  #hear(news: News): void {
    if (news.type === "heard") {
      clearTimeout(this.#watchdog);
    } else if (news.type === "canvasFailed") {
      this.#retry(news.why);
    } else if (news.type === "crashed") {
      console.warn(news.why);
      this.#stop(news.hasBooted ? "The machine has stopped, perhaps for lack of memory." : TOO_OLD);
    } else {
      this.report(news);
    }
  }

  #retry(why: string): void {
    console.warn(`graphics: ${why}`);
    const at = performance.now();
    const count = at - this.#failures.at < RECOVERED_MILLISECONDS ? this.#failures.count + 1 : 1;
    this.#failures = { count, at };
    if (count >= MOST_FAILURES) {
      this.#stop(NO_GRAPHICS);
      return;
    }
    const delay = this.#hasWebGpu ? 0 : 500;
    this.#hasWebGpu = false;
    setTimeout(() => this.#worker && this.#giveCanvas(), delay);
  }

  #stop(message: string): void {
    clearTimeout(this.#watchdog);
    this.#worker?.terminate();
    this.#worker = undefined;
    this.#failures.count = 0;
    this.report({ type: "stopped", message });
  }
}
