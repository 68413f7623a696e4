/** The browser's console, for engine/web. A flood of lines would hang its developer tools. */
const MOST_LINES_A_SECOND = 200;

let allowance = { lines: 0, until: 0 };

export function log(text: string): void {
  const now = performance.now();
  if (now > allowance.until) allowance = { lines: MOST_LINES_A_SECOND, until: now + 1000 };
  if (allowance.lines-- > 0) console.log(text);
}

export function warn(text: string): void {
  console.warn(text);
}
