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
  const expected = {
    race: "up down",
    plinko: "enter",
    galton: "left enter right",
    cars: "left up down right",
    pinball: "lshift z x rshift",
  };
  for (const [machine, keys] of Object.entries(expected)) {
    assert.equal(buttonsFor(keysNamedIn(source(`levels/${machine}.lua`))).join(" "), keys, machine);
  }
  const lua = `kugi.on("key", function(k) if k ~= 'q' then return end end) local moves = { w = { 0, 1 }, ["s"] = { 0, -1 } }`;
  assert.deepEqual(keysNamedIn(`${lua} kugi.peg { x = 1, y = 2 } kugi.label { align = "left" }`), [
    "q",
    "w",
    "s",
  ]);
});
