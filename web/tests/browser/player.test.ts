/** Playing a packed page, from file://. */
import assert from "node:assert/strict";
import { statSync } from "node:fs";
import { test } from "node:test";
import {
  hear,
  NO_GRAPHICS,
  nativeHash,
  newUser,
  open,
  PHONE,
  pack,
  picture,
  running,
  shareOf,
  shownHash,
  until,
  write,
} from "./support.ts";

const BENCH = `kugi.board { width = 8, height = 10, gravity = 0, bleed = true }
  kugi.on("key", function(key, down)
    print("key", key, down, kugi.time())
    if key == "enter" and down then kugi.sound { voice = "beep", pitch = 500, seconds = 0.5 } end
    if key == "9" then kugi.stop() end
  end)
  kugi.on("click", function(x, y) print(("click %.0f %.0f pointer %.0f %.0f"):format(x, y, kugi.pointer())) end)
  kugi.on("tick", function() if kugi.key_down "left" and kugi.key_down "right" then print "both" end kugi.key_down "right" end)
  kugi.every(0.1, function() print("time", kugi.time()) end)
  kugi.box { x = 4, y = 5, width = 4, height = 5, color = "#f0f", solid = false }`;
write("bench.lua", BENCH);
const bench = pack("bench.lua");

async function play(address, options) {
  const page = await open(await newUser(options), address);
  await running(page);
  return page;
}

const magenta = async (page) => shareOf(await picture(page), (r, g, b) => r > 200 && g < 60 && b > 200);

test("classic is under 4 MB, and asks nothing of the network", async () => {
  const address = pack("classic");
  assert.ok(statSync(new URL(address)).size < 4_000_000);
  const page = await play(address, { offline: true });
  assert.deepEqual(
    page.requests.filter((url) => !/^(blob|data):/.test(url)),
    [address],
  );
  assert.deepEqual(page.errors, []);
});

test("modules, mods, parameters and files come along, and markup stays text", async () => {
  const title = "</title></script><script>alert(1)</script><!-- &amp; $& @KUGI_LEVEL@";
  write(
    "game/a.lua",
    `kugi.board { title = [[${title}]] } require "lib.drop"
    kugi.after(11, function() require "late" error "<img src=x>" end)`,
  );
  write(
    "scripts/lib/drop.lua",
    `kugi.emitter { x = 8, y = 20, rate = kugi.param { name = "rate", default = 1 } }`,
  );
  write("game/late.lua", `print(kugi.read "note.txt")`);
  write("game/assets/note.txt", "from a file");
  write("mods/peg.lua", "kugi.peg { x = 8.1, y = 9 }");
  const args = ["game/a.lua", "--mod", "mods/peg.lua", "--set", "rate=3", "--seed", "18446744073709551615"];
  const [user, address] = [await newUser(), pack(...args)];
  assert.equal(
    await shownHash(await open(user, `${address}#pause=5`)),
    nativeHash(...args, "--seconds", "5"),
  );
  const page = await open(user, `${address}#pause=12`);
  await hear(page, "from a file");
  assert.equal(await page.title(), title);
  await page.getByRole("alert").getByText("a.lua:2: <img src=x>").waitFor();
});

test("keys and the pointer reach the level, and a stop offers another game", async () => {
  const page = await play(bench);
  const keys = { a: "a", W: "w", Space: "space", ArrowUp: "up", ShiftRight: "rshift", Digit3: "3" };
  for (const [pressed, name] of Object.entries(keys)) {
    await page.keyboard.press(pressed);
    await hear(page, `key\t${name}\ttrue`);
    await hear(page, `key\t${name}\tfalse`);
  }
  await page.mouse.click(60, 210);
  await hear(page, "click 2 3 pointer 2 3");
  await page.keyboard.down("z");
  await page.keyboard.press("Tab");
  await hear(page, "key\tz\tfalse");
  await page.locator(".stage").press("9");
  await page.getByRole("button", { name: "Play again" }).click();
  await hear(page, /time\t0\.1$/);
});

test("a phone gets a button for each key that the level reads, and two can be held", async () => {
  const page = await play(bench, { ...PHONE, viewport: { width: 240, height: 356 }, deviceScaleFactor: 1 });
  const buttons = page.locator(".pad button");
  await until("the buttons", async () => (await buttons.count()) === 4);
  assert.deepEqual(await buttons.allTextContents(), ["←", "9", "Enter", "→"]);
  const boxes = [await buttons.first().boundingBox(), await buttons.last().boundingBox()];
  const touchPoints = boxes.map(({ x, y }, id) => ({ x: x + 9, y: y + 9, id }));
  const device = await page.context().newCDPSession(page);
  await device.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints });
  await hear(page, "both");
  await device.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  await hear(page, "key\tright\tfalse");
  await page.touchscreen.tap(60, 210);
  await hear(page, "click 2 3 pointer 2 3");

  // A tap where the idle Restart button is goes to the board alone.
  const { x, y } = await page.getByRole("button", { name: "Restart" }).boundingBox();
  await page.locator(".is-idle").waitFor();
  await page.touchscreen.tap(x + 19, y + 19);
  await hear(page, "click");
  await page.waitForTimeout(1000);
  assert.ok(!page.printed.includes("time\t0.1"));
});

test("a note reaches the speaker at its pitch", async () => {
  const page = await play(bench);
  await page.evaluate(() => {
    const start = AudioBufferSourceNode.prototype.start;
    window.heard = [];
    AudioBufferSourceNode.prototype.start = function (when) {
      heard.push(...this.buffer.getChannelData(0));
      start.call(this, when);
    };
  });
  const samples = await until("sound", async () => {
    await page.keyboard.press("Enter");
    await page.waitForTimeout(700);
    return page.evaluate(() => heard.length > 4800 && heard.slice(0, 4800));
  });
  const strength = (hertz) => {
    const sum = (wave) =>
      samples.reduce((total, level, at) => total + level * wave((2 * Math.PI * hertz * at) / 48000), 0);
    return Math.hypot(sum(Math.sin), sum(Math.cos));
  };
  assert.ok(strength(500) > 10 * strength(440) && strength(500) > 20);
});

test("it pauses while hidden", async () => {
  const page = await play(bench);
  const hide = (hidden) =>
    page.evaluate((value) => {
      Object.defineProperty(document, "hidden", { value, configurable: true });
      document.dispatchEvent(new Event("visibilitychange"));
    }, hidden);
  await page.keyboard.down("z");
  await hear(page, "key\tz\ttrue");
  await hide(true);
  await hear(page, "key\tz\tfalse");
  await page.waitForTimeout(1000);
  page.printed.length = 0;
  await page.waitForTimeout(1000);
  assert.deepEqual(page.printed, []);
  await hide(false);
  await hear(page, "time");
});

test("the run goes on after the graphics are lost", async () => {
  const user = await newUser();
  await user.addInitScript(() => delete Navigator.prototype.gpu);
  const page = await open(user, bench);
  await running(page);
  const worker = page.workers()[0];
  await worker.evaluate(() => {
    const draw = WebGL2RenderingContext.prototype.drawArraysInstanced;
    WebGL2RenderingContext.prototype.drawArraysInstanced = function () {
      WebGL2RenderingContext.prototype.drawArraysInstanced = draw;
      this.getExtension("WEBGL_lose_context").loseContext();
    };
  });
  const before = Number((await hear(page, /time\t(.*)/))[1]);
  await hear(page, "graphics: ");
  assert.ok(Number((await hear(page, /time\t(.*)/))[1]) > before);
  await until("the picture", async () => (await magenta(page)) > 0.2);
});

test("the browser paints characters that the level's fonts lack", async () => {
  write("emoji.lua", `kugi.label { x = 8, y = 12, size = 8, text = "🟢" }`);
  const page = await play(pack("emoji.lua"));
  assert.ok(shareOf(await picture(page), (r, g, b) => g > 140 && g > r + 30 && g > b + 50) > 0.05);
});

test("a browser with no graphics says so", async () => {
  const page = await open(await newUser({}, NO_GRAPHICS), bench);
  await page.getByText("needs WebGPU or WebGL2").waitFor();
});
