/** Ready-made Lua for the buttons that add a part, sized to the board. */
import type { Board } from "../engine/messages.ts";

/** `x` and `y` are the part's place, and `size` scales a length from the usual ball to this board's. */
type Part = (x: number, y: number, size: (length: number) => number) => string;

const tidy = (number: number) => Number(number.toPrecision(3));

export const PARTS: Record<string, Part> = {
  Bumper: (x, y, size) => `kugi.bumper {
  x = ${x},
  y = ${y},
  radius = ${size(0.8)},
  color = "turquoise",
  on_hit = function(self, ball)
    ball.color = self.color
    kugi.score(5)
  end,
}`,
  Peg: (x, y, size) => `kugi.peg { x = ${x}, y = ${y}, radius = ${size(0.3)} }`,
  Wall: (x, y, size) =>
    `kugi.wall { points = { { ${x}, ${y} }, { ${tidy(x + size(3))}, ${tidy(y - size(1))} } }, thickness = ${size(0.2)} }`,
  Spinner: (x, y, size) =>
    `kugi.spinner { x = ${x}, y = ${y}, arms = 4, length = ${size(1.2)}, color = "gold" }`,
};

/** Shares of the board's width and height, taken in turn so that new parts do not pile up. */
const PLACES = [
  [0.3125, 0.375],
  [0.6875, 0.375],
  [0.5, 0.25],
  [0.125, 0.3125],
  [0.875, 0.3125],
] as const;
let added = 0;

export function luaFor(part: Part, board: Board | null | undefined): string {
  const [width, height] = board?.size ?? [16, 24];
  const [across, up] = PLACES[added++ % PLACES.length] ?? PLACES[0];
  const size = (length: number) => tidy((length * (board?.ballRadius ?? 0.2)) / 0.2);
  return part(tidy(across * width), tidy(up * height), size);
}
