/** A headless Chromium, a native kugi to compare it with, and a folder to work in. */
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { after, afterEach } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { PNG } from "pngjs";

export const ROOT = resolve(import.meta.dirname, "../../..");
export const PHONE = {
  viewport: { width: 390, height: 760 },
  deviceScaleFactor: 2,
  hasTouch: true,
  isMobile: true,
};
export const NO_GRAPHICS = [
  "--disable-gpu",
  "--disable-software-rasterizer",
  "--disable-webgl",
  "--disable-webgl2",
];
const WEBGL = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"];
export const WEBGPU = [
  ...WEBGL,
  "--enable-unsafe-webgpu",
  "--enable-features=Vulkan",
  "--use-webgpu-adapter=swiftshader",
  "--use-vulkan=swiftshader",
];
const PATIENCE = Number(process.env.PATIENCE ?? 120) * 1000;

export const folder = mkdtempSync(join(tmpdir(), "kugi-web-"));
const browsers = new Map();
const contexts = [];
const servers = [];
afterEach(() => Promise.all(contexts.splice(0).map((context) => context.close())));
after(async () => {
  for (const browser of browsers.values()) await browser.close();
  for (const server of servers) server.close();
  rmSync(folder, { recursive: true });
});

export function write(name, content) {
  mkdirSync(dirname(join(folder, name)), { recursive: true });
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

export function kugi(...args) {
  const env = { ...process.env, KUGI_PLAYER: join(ROOT, "web/site/kugi-player.html") };
  const program = process.env.KUGI ?? join(ROOT, "target/debug/kugi");
  return execFileSync(program, args, {
    cwd: folder,
    env,
    encoding: "utf8",
    stdio: "pipe",
    maxBuffer: 1 << 28,
  });
}

export const nativeHash = (...args) => JSON.parse(kugi("sim", "--json", ...args)).hash;

let packs = 0;

/** Returns the page's address. */
export function pack(...args) {
  const name = `page${++packs}.html`;
  kugi("pack", ...args, "--out", name);
  return pathToFileURL(join(folder, name)).href;
}

/** Serves the playground from a folder that is not the root, with no help from headers. */
export async function serve() {
  const server = createServer(({ url }, response) => {
    try {
      const file = url.replace(/^\/my\/kugi\//, "") || "index.html";
      const content = readFileSync(join(ROOT, "web/site", file));
      response.setHeader("Content-Type", file.endsWith(".html") ? "text/html" : "application/octet-stream");
      response.end(content);
    } catch {
      response.writeHead(404).end();
    }
  });
  servers.push(server);
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
  return `http://127.0.0.1:${server.address().port}/my/kugi/`;
}

/** A new user's browser. */
export async function newUser(options = {}, flags = WEBGL) {
  if (!browsers.has(flags)) {
    const executablePath =
      process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
    // With a display that is gone, as after an old ssh login, Chromium would have no WebGL.
    const { DISPLAY: _, ...env } = process.env;
    browsers.set(flags, await chromium.launch({ executablePath, env, args: ["--disable-quic", ...flags] }));
  }
  const context = await browsers.get(flags).newContext({ viewport: { width: 240, height: 300 }, ...options });
  context.setDefaultTimeout(PATIENCE);
  contexts.push(context);
  return context;
}

/** Opens a tab. What the level prints goes into its `printed`, and errors of the page into its `errors`. */
export async function open(user, address) {
  const page = Object.assign(await user.newPage(), { printed: [], errors: [], requests: [] });
  page.on("console", (message) =>
    (message.type() === "error" ? page.errors : page.printed).push(message.text()),
  );
  page.on("pageerror", (error) => page.errors.push(error.message));
  page.on("request", (request) => page.requests.push(request.url()));
  await page.goto(address);
  return page;
}

export async function until(what, look) {
  for (const end = Date.now() + PATIENCE; Date.now() < end; ) {
    const found = await look();
    if (found) return found;
    await new Promise((wake) => setTimeout(wake, 50));
  }
  assert.fail(`waited in vain for ${what}`);
}

/** Waits for the next printed line that matches, and drops the lines up to it. */
export function hear(page, pattern) {
  return until(pattern, () => {
    const place = page.printed.findIndex((line) => line.match(pattern));
    return place >= 0 && page.printed.splice(0, place + 1)[place].match(pattern);
  });
}

export async function running(page) {
  await page.locator(".stage canvas").waitFor();
  await page.locator(".curtain").waitFor({ state: "hidden" });
}

/** The hash that a paused machine shows. */
export async function shownHash(page) {
  return (await page.getByText(/hash \w{16}/).textContent()).slice(-16);
}

export async function picture(page) {
  await page.addStyleTag({ content: ".tools, #place { visibility: hidden }" });
  // The bar of a paused machine takes room from the canvas, which is then drawn again.
  await page.waitForFunction(() => {
    const canvas = document.querySelector("canvas");
    return Math.abs(canvas.height - canvas.getBoundingClientRect().height * devicePixelRatio) < 1;
  });
  return PNG.sync.read(await page.locator(".stage canvas").screenshot());
}

/** The share of a picture's pixels that pass a test. It is given red, green, blue and the pixel's offset. */
export function shareOf({ data }, passes) {
  let count = 0;
  for (let at = 0; at < data.length; at += 4)
    count += passes(data[at], data[at + 1], data[at + 2], at) ? 4 : 0;
  return count / data.length;
}

/** At most one pixel in 200 may be visibly off. */
export function assertLikeNative(shot, ...args) {
  kugi("render", ...args, "--size", `${shot.width}x${shot.height}`, "--out", "native.png");
  const native = PNG.sync.read(readFileSync(join(folder, "native.png"))).data;
  const off = shareOf(shot, (r, g, b, at) =>
    [r, g, b].some((level, k) => Math.abs(level - native[at + k]) > 12),
  );
  assert.ok(off < 0.005, `${args[0]}: ${(100 * off).toFixed(2)}% of the pixels differ`);
}
