/** The script of a packed page. */
import { Base64 } from "js-base64";
import { byId, element, onChange } from "../common/dom.ts";
import { wishesIn } from "../common/level.ts";
import { unpack } from "../common/page.ts";
import { describe, Player } from "./player.ts";

function play(json: string): void {
  const level = unpack(json);
  const banner = element("p", { id: "fault", role: "alert" });
  const player = new Player(byId("player"), Base64.toUint8Array(byId("engine").textContent), () => {
    const fault = player.refusal ?? player.status?.faults[0];
    show(fault ? describe(fault) : (wishesIn(location.hash).complaint ?? ""));
  });
  const show = onChange((text: string) => banner.replaceChildren(text));
  // Within the player, as only that is seen in full screen.
  byId("player").append(banner);
  const start = () => player.open(level, wishesIn(location.hash));
  addEventListener("hashchange", start);
  start();
  player.focus();
}

const json = byId("level").textContent;
if (json.startsWith("{")) play(json);
else byId("player").textContent = "This is Kugi's player, with no level in it. `kugi pack` puts one in.";
