/** Paints text with the browser's fonts, for engine/media/decoded/browser_fonts.rs. */
const MEASURED_AT = 100;

const texts: string[] = [];
const numbers = new Map<string, number>();

function brush(width: number, height: number, size: number): OffscreenCanvasRenderingContext2D {
  const context = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
  if (!context) throw new Error("there is no 2D canvas");
  return Object.assign(context, { font: `600 ${size}px sans-serif`, fillStyle: "#fff", strokeStyle: "#fff" });
}

let ruler: OffscreenCanvasRenderingContext2D | undefined;

export function numberText(text: string): number {
  const number = numbers.get(text) ?? texts.push(text) - 1;
  numbers.set(text, number);
  return number;
}

/** In ems. */
export function measureText(number: number): number {
  ruler ??= brush(1, 1, MEASURED_AT);
  return ruler.measureText(texts[number] ?? "").width / MEASURED_AT;
}

/** White, unless it has colours of its own. With a `rim`, only its outline. */
export function paintText(
  number: number,
  size: number,
  rim: number,
  x: number,
  y: number,
  width: number,
  height: number,
): Uint8ClampedArray {
  const context = Object.assign(brush(width, height, size), { lineWidth: 2 * rim, lineJoin: "round" });
  context[rim > 0 ? "strokeText" : "fillText"](texts[number] ?? "", x, y);
  return context.getImageData(0, 0, width, height).data;
}
