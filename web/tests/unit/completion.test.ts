import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { Context } from "../../source/playground/context.ts";
import { Reference } from "../../source/playground/reference.ts";

const script = (name) =>
  readFileSync(new URL(`../../../scripts/${name.replace(".", "/")}.lua`, import.meta.url), "utf8");
const modules = ["patterns", "paths", "tween", "behaviours.breakable"].map((name) => [name, script(name)]);
const reference = new Reference(script("types.kugi"), Object.fromEntries(modules));
const offered = (before) =>
  new Context(reference, before, ["assets/cat.png", "lib/mine.lua"])
    .choices()
    ?.entries.map((it) => it.name) ?? [];

test("what fits is offered, and what does not is not", () => {
  const cases = [
    ["kugi.bu", "bumper", "radius"],
    ["kugi.peg { x = f(1, { 2 }), -- it's {\n ra", "radius", "rate"],
    ["kugi.emitter { ball = { ", "trail", "rate"],
    ["kugi.emitter { on_emit = function(self) if a then end self.", "rate", "trail"],
    ["kugi.peg { on_hit = function(self, ball) ball:", "push", "vx"],
    ["local pin = kugi.hinge {}\npin.", "motor", "rate"],
    ['local p = require "patterns"\np.', "staggered", "peg"],
    ['local p = require "patterns"\np.grid { ', "columns", "color"],
    ['local b = require("behaviours.breakable")\nkugi.peg { behaviours = { b { ', "respawn", "color"],
    ['require "', "lib.mine", "cat.png"],
    ['kugi.on("', "pocket", "left"],
    ['kugi.key_down "', "space", "tick"],
    ['kugi.peg { material = "', "neon", "cat.png"],
    ['kugi.peg { image = "', "cat.png", "neon"],
  ];
  for (const [before, wanted, unwanted] of cases) {
    assert.ok(
      offered(before).includes(wanted) && !offered(before).includes(unwanted),
      `${before}: ${offered(before)}`,
    );
  }
  for (const before of [
    "-- kugi.",
    "kugi.peg { x = ",
    "kugi.peg { on_hit = function(a, ",
    "x = 1.",
    "a ..",
  ]) {
    assert.deepEqual(offered(before), [], before);
  }
});

test("every function and field of the generated reference is read, with its help", () => {
  const declared = new Set(
    [...script("types.kugi").matchAll(/^function kugi\.(\w+)/gm)].map((match) => match[1]),
  );
  for (const name of declared) {
    const entry = reference.member("kugi", name);
    assert.match(entry.doc, /\w/, name);
    for (const field of reference.members(entry.params[0]))
      assert.match(field.doc, /^[^#]*\w/, `${name}.${field.name}`);
  }
  assert.deepEqual(reference.member("kugi.PegFields", "on_tick").type, "fun(self: kugi.Peg, dt: number)");
});
