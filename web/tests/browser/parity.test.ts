/** A packed page against the native engine. */
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { test } from "node:test";
import {
  assertLikeNative,
  kugi,
  nativeHash,
  newUser,
  open,
  pack,
  picture,
  ROOT,
  shownHash,
  WEBGPU,
  write,
} from "./support.ts";

const machines = readdirSync(`${ROOT}/levels`)
  .filter((it) => it.endsWith(".lua"))
  .map((it) => it.slice(0, -4));
const run = (level, seconds = 10) => [level, "--seed", "3", "--seconds", String(seconds)];

for (const machine of machines) {
  test(`${machine} gives the native hash and picture`, async () => {
    const user = await newUser({ viewport: { width: 400, height: 400 } });
    const page = await open(user, `${pack(machine)}#seed=3&pause=10`);
    assert.equal(await shownHash(page), nativeHash(...run(machine)));
    assertLikeNative(await picture(page), ...run(machine));
    assert.deepEqual(page.errors, []);
  });
}

test("WebGPU is used where there is one, at any shape and density", async () => {
  const user = await newUser({ viewport: { width: 200, height: 300 }, deviceScaleFactor: 2 }, WEBGPU);
  const page = await open(user, `${pack("classic", "--seed", "3")}#pause=4`);
  await shownHash(page);
  for (const [width, height] of [
    [200, 300],
    [420, 140],
  ]) {
    await page.setViewportSize({ width, height });
    await page.waitForFunction((width) => document.querySelector("canvas").width === 2 * width, width);
    assertLikeNative(await picture(page), ...run("classic", 4));
  }
  assert.equal(await page.locator("canvas").getAttribute("data-graphics"), "webgpu");
});

test("so do random boards and mechanisms", async () => {
  const user = await newUser();
  for (const level of ["random_board.lua", "random_mechanism.lua"].map(
    (it) => `${ROOT}/tests/fixtures/${it}`,
  )) {
    const page = await open(user, `${pack(level)}#pause=0`);
    for (let seed = 1; seed <= 12; seed++) {
      await page.evaluate((seed) => location.replace(`#seed=${seed}&pause=3`), seed);
      await page.getByText(`seed ${seed} `).waitFor();
      assert.equal(
        await shownHash(page),
        nativeHash(level, "--seed", `${seed}`, "--seconds", "3"),
        `${level} ${seed}`,
      );
    }
  }
});

test("and Lua, though it has 32-bit pointers and another C library there", async () => {
  write(
    "library.lua",
    `local function note(...) print("note", ...) end
     local set = { [{}] = 1, [print] = 2, [kugi.peg {}] = 3, [coroutine.create(print)] = 4, a = 5, [2.5] = 6, [1 << 40] = 7 }
     for key, value in pairs(set) do note(key, value) end
     note(1.1 ^ 77.7, 1e308 * 10, 7 // 0.3, -7 % 0.3, math.fmod(1e18, 7.1), math.maxinteger, tonumber "0x1.8p3")
     note(("%.20g %a %5.2s %q %e"):format(0.1, 0.1, "abc", 1 / 3, 2 ^ 70), math.random(1 << 50), os.difftime(5, 3), "Z" < "a")
     note(pcall(string.rep, "x", (1 << 32) + 1))
     note(("abc"):sub(-(1 << 32) - 1), ("abc"):sub(1, (1 << 32) + 1), ("abc"):find("b", (1 << 32) + 1), ("abc"):find("a", -(1 << 32) - 1))
     note(pcall(table.unpack, {}, 1, (1 << 32) + 1))
     note(select(2, pcall(error, { 1 })), coroutine.wrap(function() return pcall(function() coroutine.yield(8) end) end)())
     local function deep() return (("x"):gsub(".", deep)) end
     note(pcall(deep))
     local function endless() return 1 + endless() end
     note((pcall(endless)))`,
  );
  const page = await open(await newUser(), `${pack("library.lua")}#seed=3&pause=0`);
  await shownHash(page);
  const notes = (lines) => lines.filter((line) => line.startsWith("note"));
  const native = notes(kugi("sim", ...run("library.lua", 0)).split("\n"));
  assert.equal(native.length, 15);
  assert.deepEqual(notes(page.printed), native);
});
