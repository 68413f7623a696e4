/**
 * Prints how much longer a page takes than the native engine on one thread, as the quickest of three runs each.
 * In web/: KUGI=$PWD/../target/release/kugi node --import tsx tests/speed.ts
 */
import { test } from "node:test";
import { kugi, newUser, open, pack, shownHash } from "./browser/support.ts";

async function quickest(work) {
  let least = Number.POSITIVE_INFINITY;
  for (let run = 0; run < 3; run++) {
    const began = performance.now();
    await work(run);
    least = Math.min(least, performance.now() - began);
  }
  return least;
}

for (const [machine, seconds] of Object.entries({ classic: 600, pinball: 600, marbles: 60, avalanche: 5 })) {
  test(machine, async () => {
    const page = await open(await newUser(), `${pack(machine)}#pause=0`);
    await shownHash(page);
    const inPage = await quickest(async (seed) => {
      await page.evaluate((fragment) => location.replace(fragment), `#seed=${seed}&pause=${seconds}`);
      await page.waitForFunction(
        (text) => document.querySelector(".curtain").textContent.includes(text),
        `seed ${seed} `,
      );
    });
    const native = await quickest((seed) =>
      kugi("sim", machine, `--seed=${seed}`, `--seconds=${seconds}`, "--threads=1"),
    );
    const pace = (1000 * seconds) / inPage;
    console.log(
      `${machine}: ${(inPage / native).toFixed(1)} times as long, at ${pace.toFixed(1)} times real time`,
    );
  });
}
