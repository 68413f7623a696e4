/** The playground, from a plain file server. */
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { fragmentOf, projectOf } from "../../source/playground/project.ts";
import {
  assertLikeNative,
  folder,
  hear,
  nativeHash,
  newUser,
  open,
  PHONE,
  picture,
  ROOT,
  running,
  serve,
  shareOf,
  shownHash,
  until,
  write,
} from "./support.ts";

const site = await serve();
const DESK = { viewport: { width: 800, height: 500 } };
const LEVEL = `kugi.board { title = "Mine", gravity = 0 }
local size = kugi.param { name = "size", default = 2, min = 1, max = 9 }
kugi.every(0.1, function() print(("%.1f s, %d parts, size %d"):format(kugi.time(), #kugi.parts(), size)) end)
kugi.emitter { x = 8, y = 12, count = 1, rate = 100, vx = 3, ball = { name = "first" } }
`;

async function visit(lua, user) {
  const page = await open(
    user ?? (await newUser(DESK)),
    lua ? `${site}#${fragmentOf(projectOf(lua))}` : site,
  );
  await running(page);
  return page;
}

const code = async (page) => (await page.locator(".cm-line").allTextContents()).join("\n");
const button = (page, name) => page.getByRole("button", { name, exact: true });
const kept = (page) => page.waitForFunction(() => history.state?.id);

async function append(page, text) {
  await page.locator(".cm-content").press("Control+End");
  await page.keyboard.insertText(text);
}

async function download(page, choice) {
  await button(page, "Download").click();
  const [file] = await Promise.all([
    page.waitForEvent("download"),
    page.getByText(choice, { exact: true }).click(),
  ]);
  await file.saveAs(`${folder}/${file.suggestedFilename()}`);
  return `${folder}/${file.suggestedFilename()}`;
}

async function drop(page, name, content) {
  const bytes = [...Buffer.from(content)];
  const dataTransfer = await page.evaluateHandle(
    ([name, bytes]) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([new Uint8Array(bytes)], name));
      return transfer;
    },
    [name, bytes],
  );
  await page.locator(".cm-content").dispatchEvent("drop", { dataTransfer });
}

for (const [name, options] of Object.entries({
  "a desk": DESK,
  "a phone": { ...PHONE, deviceScaleFactor: 1 },
})) {
  test(`on ${name}, a newcomer gets a bumper of their own with one button`, async () => {
    const page = await visit(undefined, await newUser(options));
    const turquoise = async () => shareOf(await picture(page), (r, g, b) => r < 110 && g > 170 && b > 160);
    assert.equal(await turquoise(), 0);
    await button(page, "+ Bumper").click();
    await page.keyboard.type("3");
    assert.match(await code(page), /kugi.bumper {\n {2}x = 3,/);
    await until("the bumper", async () => (await turquoise()) > 0.0003);
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
    assert.deepEqual(page.errors, []);
  });
}

test("typing keeps the balls, and an error shows at its line while the last good version runs", async () => {
  const page = await visit(LEVEL);
  await hear(page, /^1\.0 s, 1 parts/);
  await append(
    page,
    `kugi.on("start", function() print("ball at", kugi.find "first" and kugi.find("first").x) end)\n`,
  );
  assert.notEqual(Number((await hear(page, /ball at\t(\d.*)/))[1]), 8);

  await append(page, "kugi.peg { radios = 1 }");
  await page
    .locator("#problems")
    .getByText(/level\.lua:6: .*did you mean 'radius'/)
    .waitFor();
  assert.equal(
    (await page.locator(".cm-lintRange-error").allTextContents()).join(""),
    "kugi.peg { radios = 1 }",
  );
  page.printed.length = 0;
  await hear(page, "1 parts");
  await page.keyboard.press("Shift+Home");
  await page.keyboard.insertText("kugi.peg { radius = 1 }");
  assert.ok(Number((await hear(page, /(.*) s, 2 parts/))[1]) > 1);
  await page.locator("#problems button").waitFor({ state: "detached" });
});

test("an endless loop freezes neither the page nor, for long, the machine", async () => {
  const page = await visit(LEVEL);
  await append(page, "while true do end");
  await page.waitForTimeout(400);
  await button(page, "Help").click();
  await page.keyboard.press("Escape");
  await page
    .locator("#problems")
    .getByText(/level\.lua:5: .*endless/)
    .waitFor();
  page.printed.length = 0;
  await hear(page, "1 parts");
});

test("the keyboard alone completes code, reads help, moves a slider and restarts", async () => {
  const page = await visit(LEVEL);
  const isFocused = (selector) => page.evaluate((it) => document.activeElement.matches(it), selector);
  const tabTo = (selector) =>
    until(selector, async () => (await isFocused(selector)) || page.keyboard.press("Tab"));
  const complete = async (typed, offered) => {
    await page.keyboard.type(typed);
    await page.getByRole("option", { name: offered, selected: true }).waitFor();
    await page.waitForTimeout(200);
    await page.keyboard.press("Enter");
  };
  await tabTo(".cm-content");
  await page.keyboard.press("Control+End");
  await complete("kugi.bum", "bumper");
  await complete("kic", "kick");
  await page.keyboard.type("2");
  assert.match(await code(page), /kugi.bumper { kick = 2 }$/);
  for (let step = 0; step < 5; step++) await page.keyboard.press("ArrowLeft");
  assert.match(await page.locator("#hint").textContent(), /^kick number .*normal/);

  await page.keyboard.press("Escape");
  await tabTo("[type=range]");
  await page.keyboard.press("ArrowRight");
  await hear(page, "2 parts, size 3");
  await page.keyboard.press("Control+Enter");
  await hear(page, /^0\.1 s, 2 parts, size 3/);
});

test("work survives its tab, and neither a link nor a second tab overwrites it", async () => {
  const user = await newUser(DESK);
  const first = await visit(LEVEL, user);
  await append(first, "-- precious");
  await kept(first);
  await first.close();

  const [second, third] = [await visit(undefined, user), await visit(undefined, user)];
  for (const [page, text] of [
    [second, " two"],
    [third, " three"],
  ]) {
    assert.match(await code(page), /-- precious$/);
    await append(page, text);
    await kept(page);
  }
  await third.goto(`${site}#${fragmentOf(projectOf('kugi.board { title = "Theirs" }\n'))}`);
  await third.getByText("Theirs").first().waitFor();
  await append(third, "-- changed");
  await kept(third);

  const endings = [];
  for (const place of [1, 2, 3]) {
    await button(third, "Machines").click();
    const before = await code(third);
    await third
      .locator("#own button:first-child")
      .nth(4 - place)
      .click();
    endings.push(
      await until(
        "the level",
        async () => (await code(third)) !== before && (await code(third)).split("\n").at(-1),
      ),
    );
  }
  assert.deepEqual(endings, ["-- precious two", "-- precious three", "-- changed"]);
  await second.reload();
  await running(second);
  assert.match(await code(second), /-- precious two$/);
});

test("dropped files and sliders travel in a link and in both downloads", async () => {
  const page = await visit(LEVEL);
  await drop(
    page,
    "dot.svg",
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 1 1"><path d="M0 0h1v1H0z" fill="red"/></svg>',
  );
  await page.getByText('Use it as image = "dot.svg"').waitFor();
  const module = '\ufeffkugi.peg { x = 11, y = 12.5, radius = 2, image = "dot.svg" }\r\n';
  await drop(page, "extra.lua", module);
  await drop(page, "old.lua", Buffer.from("-- caf\xe9", "latin1"));
  await page.getByText("old.lua is not UTF-8").waitFor();
  await append(page, 'require "extra" kugi.board().title = "</script>"');
  await page.getByRole("spinbutton").fill("7");
  await hear(page, "2 parts, size 7");

  write("same/level.lua", await code(page));
  write("same/extra.lua", module);
  write(
    "same/dot.svg",
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 1 1"><path d="M0 0h1v1H0z" fill="red"/></svg>',
  );
  const run = ["same/level.lua", "--set", "size=7", "--seed", "5", "--seconds", "3"];
  await button(page, "Share").click();
  const link = await page.locator("#link").inputValue();
  await page.keyboard.press("Escape");
  const [packed, zip] = [await download(page, "A web page"), await download(page, "The Lua")];
  await page.close();

  const friend = await newUser(DESK);
  for (const address of [`${link}&seed=5&pause=3`, `${pathToFileURL(packed)}#seed=5&pause=3`]) {
    const tab = await open(friend, address);
    assert.equal(await shownHash(tab), nativeHash(...run));
    await hear(tab, "2 parts, size 7");
    if (address.startsWith("file")) assertLikeNative(await picture(tab), ...run);
    if (address.startsWith("file")) assert.equal(await tab.title(), "</script>");
  }
  const cut = await open(friend, link.slice(0, -40));
  await cut.getByText("The link is damaged").waitFor();
  await drop(cut, "mine.zip", readFileSync(zip));
  await hear(cut, "2 parts, size 2");
  await cut.locator("#chooser").setInputFiles(packed);
  await hear(cut, "2 parts, size 7");
});

test("a machine from the gallery runs with its art, and downloads as it is", async () => {
  const page = await visit();
  await button(page, "Machines").click();
  await page.locator("#bundled").getByText("classic", { exact: true }).click();
  await page.waitForURL(/#machine=classic/);
  await page.goto(`${page.url()}&seed=2&pause=2`);
  assert.equal(await shownHash(page), nativeHash("classic", "--seed", "2", "--seconds", "2"));
  assert.equal(await page.locator("#problems").textContent(), "");
  assert.deepEqual(readFileSync(await download(page, "The Lua")), readFileSync(`${ROOT}/levels/classic.lua`));
  assert.deepEqual(page.errors, []);
});

test("Lua typed key by key comes out as it was meant, with the cursor in view", async () => {
  const page = await visit(`kugi.peg {}${"\n".repeat(60)}`);
  const lines = [
    "local on",
    "local gap = math.pi",
    "local y = gap",
    'kugi.on("tick", function()',
    "if y then",
    "y = 1",
    "else",
    "y = 2",
    "end",
    "end)",
    "kugi.peg {",
    "y",
    "4",
    "radiuss = 1",
  ];
  await page.locator(".cm-content").press("Control+End");
  for (const line of lines) {
    await page.keyboard.type(line);
    if (line === "y") await page.getByRole("option", { selected: true }).waitFor();
    await page.waitForTimeout(500);
    if (line !== lines.at(-1))
      await page.keyboard
        .press(line.endsWith("()") ? "Delete" : "Shift")
        .then(() => page.keyboard.press("Enter"));
  }
  const meant =
    'local on\nlocal gap = math.pi\nlocal y = gap\nkugi.on("tick", function()\n  if y then\n    y = 1\n  else\n    y = 2\n  end\nend)\nkugi.peg {\n  y = 4,\n  radiuss = 1\n}';
  assert.equal((await code(page)).slice(-meant.length), meant);
  await page.locator("#problems").getByText("level.lua:73: peg").waitFor();
  const [line, editor] = [
    await page.locator(".cm-activeLine").boundingBox(),
    await page.locator("#editor").boundingBox(),
  ];
  assert.ok(line.y + line.height <= editor.y + editor.height + 1);
});

test("with an error, restart takes the last good version, but another level does not", async () => {
  const page = await visit(LEVEL);
  await append(page, "oops(");
  await page.locator("#problems button").waitFor();
  await hear(page, /^1\.0 s/);
  await page.keyboard.press("Control+Enter");
  await hear(page, /^0\.1 s/);
  await running(page);
  await page.goto(`${site}#${fragmentOf(projectOf("oops()"))}`);
  await page.getByText("The level does not load.").waitFor();
  assert.equal(await page.locator("#sliders input, #printed:visible").count(), 0);
  await page.locator(".cm-content").press("Control+a");
  await page.keyboard.insertText(LEVEL);
  await running(page);
});
