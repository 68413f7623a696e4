import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { buttonsFor, keyOf, keysNamedIn } from "../../source/player/keys.ts";

const source = (file) => readFileSync(new URL(`../../../${file}`, import.meta.url), "utf8");

test("a key is what it types, but for digits and other alphabets", () => {
  const cases = [
    ["a", "KeyQ", "a"],
    ["é", "Digit2", "2"],
    ["ц", "KeyW", "w"],
    ["ö", "Semicolon"],
    ["Tab", "Tab"],
    ["7", "Numpad7", "7"],
  ];
  for (const [key, code, name] of cases) assert.equal(keyOf({ key, code }), name);
});

test("every key of the engine can have a button", () => {
  const keys = JSON.parse(
    `[${/@alias kugi.Key (.*)/.exec(source("scripts/types/kugi.lua"))[1].replaceAll("|", ",")}]`,
  );
  for (const key of keys) assert.deepEqual(buttonsFor([key]), [key]);
});

test("the keys that listeners expect are found, and no others", () => {
  const buttons = (lua, asked = []) => buttonsFor(asked, keysNamedIn(lua)).join(" ");
  const expected = {
    race: "up down",
    plinko: "enter",
    galton: "left enter right",
    cars: "left up down right",
  };
  for (const [machine, keys] of Object.entries(expected)) {
    assert.equal(buttons(source(`levels/${machine}.lua`)), keys, machine);
  }
  assert.equal(buttons(source("levels/pinball.lua"), ["left", "right", "down"]), "left down right");
  const cases = [
    [`local function on_key(k) if k ~= 'q' then end end`, "q"],
    [`local moves = { w = { 0, 1 }, ["s"] = { 0, -1 } }`, "w s"],
    [`local JUMP = "up" box = { x = 1, y = 2, w = 3, h = 4 } if key == JUMP then end`, "up"],
    [`kugi.label { align = "left" } if hit.side == "right" then end`, "space"],
  ];
  for (const [lua, keys] of cases) assert.equal(buttons(lua), keys);
  assert.equal(buttons("", ["left", "right", "lshift"]), "lshift left right");
});
