import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { zipSync } from "fflate";
import { pack, unpack } from "../../source/common/page.ts";
import {
  fragmentOf,
  fromFragment,
  fromZip,
  levelOf,
  MAIN,
  projectOf,
} from "../../source/playground/project.ts";

fc.configureGlobal({ seed: 1, numRuns: 200 });
const markup = fc.constantFrom(
  "</script>",
  "<!--",
  "&",
  "$&",
  "@KUGI_LEVEL@",
  "#",
  "=",
  "é",
  "🎲",
  "\n",
  "a",
);
const text = fc.string({ unit: markup });
const name = (ending) => fc.stringMatching(/^[a-z é<]{1,6}$/).map((stem) => `x/${stem}.${ending}`);
const map = (keys, values) =>
  fc.array(fc.tuple(keys, values), { maxLength: 3 }).map((pairs) => new Map(pairs));
const projects = fc
  .tuple(
    text,
    map(name("lua"), text),
    map(name("png"), fc.uint8Array()),
    map(
      text,
      fc.integer().map((it) => it / 7),
    ),
  )
  .map(([main, modules, assets, params]) => ({ texts: new Map([[MAIN, main], ...modules]), assets, params }));

test("a link gives back its project", () => {
  fc.assert(
    fc.property(projects, (project) => {
      const address = new URL(`http://localhost/#${fragmentOf(project)}`);
      assert.deepEqual(fromFragment(address.hash.slice(1)), project);
    }),
  );
});

test("a link that is cut short is refused, and never gives part of a level", () => {
  const project = projectOf("kugi.peg { x = 1 }\n".repeat(9));
  const fragment = fragmentOf(project);
  for (let end = "level=".length; end < fragment.length; end++) {
    let opened = project;
    try {
      opened = fromFragment(fragment.slice(0, end));
    } catch {}
    assert.deepEqual(opened, project);
  }
});

test("a page gives back its level, and gains no markup", () => {
  fc.assert(
    fc.property(projects, text, (project, title) => {
      const pieces = pack("<title>@KUGI_TITLE@<script>@KUGI_LEVEL@", title, levelOf(project)).split("<");
      assert.equal(pieces.length, 3);
      assert.equal(pieces[1].replaceAll("&lt;", "<").replaceAll("&amp;", "&"), `title>${title}`);
      assert.deepEqual(unpack(pieces[2].slice("script>".length)), levelOf(project));
    }),
  );
});

test("a zip of a folder opens as the level in it", () => {
  const files = {
    "g/util.lua": "return 1",
    "g/my.lua": "kugi.board {}\r\n",
    "g/assets/a.png": "p",
    "g/.kugi/x.lua": "",
    "__MACOSX/g/._my.lua": "\0",
  };
  const project = fromZip(
    zipSync(Object.fromEntries(Object.entries(files).map(([name, it]) => [name, Buffer.from(it)]))),
  );
  assert.deepEqual(
    [...project.texts],
    [
      [MAIN, "kugi.board {}\n"],
      ["util.lua", "return 1"],
    ],
  );
  assert.deepEqual([...project.assets.keys()], ["assets/a.png"]);
});

test("the level in a zip is the file that no other requires, whatever its slashes", () => {
  const files = { "g\\lib\\a.lua": "return 1", "g\\b.lua": 'require "lib.a"', "g\\Thumbs.db": "" };
  const project = fromZip(
    zipSync(Object.fromEntries(Object.entries(files).map(([name, it]) => [name, Buffer.from(it)]))),
  );
  assert.deepEqual(
    [...project.texts, ...project.assets],
    [
      [MAIN, 'require "lib.a"'],
      ["lib/a.lua", "return 1"],
    ],
  );
});

test("a link opens with punctuation after it", () => {
  assert.deepEqual(fromFragment(`${fragmentOf(projectOf("-- a"))}).`), projectOf("-- a"));
});

test("a link of the first playground still opens", () => {
  const project = fromFragment(
    "set.rate=2.5&level=UEsDBBQAAAAIAAAAIShqKgVGDQAAAAsAAAAJAAAAbGV2ZWwubHVhyy5Nz9QrSE1XqK4FAFBLAwQUAAAACAAAACEo5wZrkQMAAAABAAAADAAAAGFzc2V0cy9hLnR4dMsAAFBLAQIUABQAAAAIAAAAIShqKgVGDQAAAAsAAAAJAAAAAAAAAAAAAAAAAAAAAABsZXZlbC5sdWFQSwECFAAUAAAACAAAACEo5wZrkQMAAAABAAAADAAAAAAAAAAAAAAAAAA0AAAAYXNzZXRzL2EudHh0UEsFBgAAAAACAAIAcQAAAGEAAAAAAA",
  );
  assert.deepEqual(
    [...project.texts, ...project.assets, ...project.params],
    [
      [MAIN, "kugi.peg {}"],
      ["assets/a.txt", new Uint8Array([104])],
      ["rate", 2.5],
    ],
  );
});
