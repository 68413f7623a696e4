/** What the page and the worker tell each other. */
import type { Level } from "../common/level.ts";

export interface Fault {
  file: string;
  line: number | null;
  message: string;
  traceback: string[];
}

export interface Param {
  name: string;
  value: number;
  default: number;
  min: number | null;
  max: number | null;
  whole: boolean;
}

export interface Board {
  title: string;
  background: [number, number, number, number];
  size: [number, number];
  ballRadius: number;
}

/** `Game::status` in engine/web/game.rs. */
export interface Status {
  /** As last drawn. */
  board: Board | null;
  pointer: [number, number] | null;
  seed: string;
  hasEnded: boolean;
  /** While it is paused, or has ended. */
  still: { time: number; hash: string } | null;
  faults: Fault[];
  warnings: Fault[];
  params: Param[];
  askedKeys: string[];
  hearsKeys: boolean;
  hearsClicks: boolean;
  printed: string[];
}

/** From 0 to 1, across and down the canvas. */
export type Place = [number, number];

/**
 * Each does more than the one before. If the level is refused, the last good version runs on after
 * `reload`, starts again after `restart`, and is dropped after `open`.
 */
export const LOADINGS = ["reload", "restart", "open"] as const;
export type Loading = (typeof LOADINGS)[number];

export type Request =
  | { type: "boot"; compressed: Uint8Array }
  | { type: "canvas"; canvas: OffscreenCanvas; withWebGpu: boolean }
  | { type: "size"; width: number; height: number; density: number }
  /** A new run is first run to `skipTo`. */
  | { type: "load"; how: Loading; level: Level; seed: string; skipTo?: number }
  | { type: "pause"; paused: boolean }
  | { type: "key"; key: string; down: boolean }
  | { type: "point"; place: Place | null }
  | { type: "click"; place: Place };

export type News =
  /** A request to load has arrived, so the worker is not stuck. */
  | { type: "heard" }
  | { type: "loaded"; refusal: Fault | null; hasGame: boolean }
  | { type: "status"; status: Status }
  | { type: "sound"; samples: Float32Array }
  | { type: "canvasFailed"; why: string }
  | { type: "crashed"; why: string; hasBooted: boolean };
