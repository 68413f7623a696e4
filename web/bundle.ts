/** Writes the site: the playground, and the player that `kugi pack` fills. */
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { copyFileSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const text = (path: string) => readFileSync(path, "utf8");
const digest = (content: string | Buffer) => createHash("sha256").update(content);

/** `built` holds the code of each module that is imported as `built:NAME`. */
async function bundle(entry: string, built: Record<string, string> = {}): Promise<string> {
  const { outputFiles } = await build({
    entryPoints: [entry],
    bundle: true,
    minify: true,
    write: false,
    // xz-decompress requires this, and uses it only in old versions of Node.
    alias: { "stream/web": "data:text/javascript," },
    target: ["es2022", "safari17"],
    plugins: [
      {
        name: "built",
        setup(on) {
          on.onResolve({ filter: /^built:/ }, ({ path }) => ({ path: path.slice(6), namespace: "built" }));
          on.onLoad({ filter: /./, namespace: "built" }, ({ path }) => ({ contents: built[path] }));
        },
      },
    ],
  });
  return outputFiles.map((file) => file.text).join("");
}

/** By the name that `require` would take. */
function luaIn(folder: string): Record<string, string> {
  const files = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((it) =>
    it.endsWith(".lua"),
  );
  return Object.fromEntries(
    files.sort().map((it) => [it.slice(0, -4).replaceAll("/", "."), text(`${folder}/${it}`)]),
  );
}

function filled(template: string, places: Record<string, string>): string {
  return text(template).replace(
    /<!-- @(\w+)@ -->|@(\w+)@/g,
    (all, block, word) => places[block ?? word] ?? all,
  );
}

/** What `kugi pack` looks for in the player, to know that it plays by the same rules. */
function version(): string {
  const release = /^version = "(.*)"/m.exec(text("../Cargo.toml"))?.[1];
  const fingerprints = /FINGERPRINTS: [^=]*=([^;]*);/.exec(text("../engine/rules.rs"))?.[1];
  return `Kugi ${release}, rules ${fingerprints?.match(/0x/g)?.length}`;
}

// It is 30% smaller than with gzip, which is all that browsers unpack by themselves.
const XZ = ["--stdout", "--check=crc32", "--lzma2=preset=9e,dict=16MiB,lc=4,pb=0"];
const engine = execFileSync("xz", [...XZ, "generated/kugi_bg.wasm"], { maxBuffer: 1 << 26 });
const engineFile = `engine-${digest(engine).digest("hex").slice(0, 10)}.bin`;
const worker = `export default ${JSON.stringify(await bundle("source/engine/worker.ts"))}`;
const { "types.kugi": types, ...scripts } = luaIn("../scripts");
const machines = luaIn("../levels");
const gathered = { machines, scripts, types, engineFile, starter: text("source/playground/starter.lua") };
const library = Object.entries(gathered).map(([name, it]) => `export const ${name} = ${JSON.stringify(it)};`);

const ICON = `data:image/svg+xml,${encodeURIComponent(text("source/common/icon.svg"))}`;
const script = await bundle("source/player/packed.ts", { worker });
const player = filled("source/player/page.html", {
  ICON,
  VERSION: version(),
  SCRIPT_HASH: `sha256-${digest(script).digest("base64")}`,
  STYLE: `<style>${await bundle("source/player/player.css")}</style>`,
  SCRIPTS: `<script id="engine" type="text/plain">${engine.toString("base64")}</script><script>${script}</script>`,
});
const playground = await bundle("source/playground/main.ts", { worker, library: library.join("\n") });
const STYLE = `<style>${await bundle("source/playground/playground.css")}</style>`;
const scriptFile = `playground-${digest(playground).digest("hex").slice(0, 10)}.js`;

rmSync("site", { recursive: true, force: true });
mkdirSync("site/gallery", { recursive: true });
writeFileSync("site/kugi-player.html", player);
writeFileSync(`site/${engineFile}`, engine);
writeFileSync(`site/${scriptFile}`, playground);
writeFileSync("site/index.html", filled("source/playground/index.html", { ICON, STYLE, SCRIPT: scriptFile }));
for (const name of Object.keys(machines))
  copyFileSync(`../docs/images/${name}.png`, `site/gallery/${name}.png`);
