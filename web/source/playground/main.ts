/** The playground's script: it opens the level that the address asks for, and connects the page's controls. */
import { engineFile, machines, starter } from "built:library";
import { bareAddress, byId, element } from "../common/dom.ts";
import { wishesIn } from "../common/level.ts";
import { readFile } from "./files.ts";
import { showGallery } from "./gallery.ts";
import { fillHelp } from "./help.ts";
import { luaFor, PARTS } from "./parts.ts";
import { Playground } from "./playground.ts";
import { fromFragment, MAIN, projectOf } from "./project.ts";
import { downloadLua, downloadPage, fetched, share } from "./sharing.ts";
import { listLevels, Work } from "./store.ts";
import { attempt, toast } from "./toast.ts";

const playground = new Playground();
const examples = new Map(Object.entries({ ...machines, starter }));
const dialog = (id: string) => byId<HTMLDialogElement>(id);

/** The level in the link, or the one that this tab had open, or the last that was changed. */
async function workOfAddress(): Promise<Work> {
  const fragment = location.hash.slice(1);
  const machine = new URLSearchParams(fragment).get("machine");
  const example = examples.get(machine ?? "");
  if (example) return new Work(projectOf(example));
  const refuse = (why: string) => {
    history.replaceState(null, "", bareAddress());
    toast(why, true);
  };
  if (machine !== null) refuse(`There is no machine called "${machine}".`);
  try {
    const linked = fromFragment(fragment);
    if (linked) return new Work(linked);
  } catch {
    refuse("The link is damaged, so this is not its machine. It may have been cut short on its way to you.");
  }
  const stored = async () => Work.open(history.state?.id ?? (await listLevels())[0]?.id ?? "");
  return (await stored().catch(() => undefined)) ?? new Work(projectOf(starter));
}

async function followAddress(): Promise<void> {
  playground.open(await workOfAddress(), wishesIn(location.hash));
}

async function addFiles(files: File[]): Promise<void> {
  const arrivals = await Promise.allSettled(files.map(readFile));
  const taken = arrivals.flatMap((it) => (it.status === "fulfilled" ? [it.value] : []));
  // A level goes first, so that the files which came with it join it.
  taken.sort((a, b) => Number("level" in b) - Number("level" in a));
  for (const arrival of taken) playground.take(arrival);
  const refusals = arrivals.flatMap((it) => (it.status === "rejected" ? [it.reason.message] : []));
  if (refusals.length > 0) toast(refusals.slice(0, 3).join("\n"), true);
}

const chooser = byId<HTMLInputElement>("chooser");
const ACTIONS: Record<string, () => unknown> = {
  "open-gallery": () =>
    showGallery((choice) => {
      const address = bareAddress();
      if ("id" in choice) history.pushState(choice, "", address);
      else history.pushState(null, "", `${address}#machine=${choice.machine}`);
      void followAddress();
    }),
  "open-help": () => {
    fillHelp(playground.reference);
    dialog("help").showModal();
  },
  "open-download": () => dialog("download").showModal(),
  "download-lua": () => {
    dialog("download").close();
    downloadLua(playground.project);
  },
  "download-page": () => {
    dialog("download").close();
    if (playground.player?.refusal) throw new Error("The level does not load. Mend its error first.");
    return downloadPage(playground.project, playground.title);
  },
  share: () => share(playground.project, Boolean(playground.player?.refusal)),
  "add-files": () => chooser.click(),
};
for (const [id, action] of Object.entries(ACTIONS)) byId(id).onclick = () => attempt(action);

for (const [name, part] of Object.entries(PARTS)) {
  const add = () => {
    playground.showFile(MAIN);
    playground.editor.append(luaFor(part, playground.player?.status?.board));
  };
  byId("parts").append(
    element("button", { onclick: add, title: `Add a ${name.toLowerCase()}` }, `+ ${name}`),
  );
}

chooser.onchange = () => {
  void addFiles([...(chooser.files ?? [])]);
  chooser.value = "";
};
addEventListener(
  "dragover",
  (event) => event.dataTransfer?.types.includes("Files") && event.preventDefault(),
);
addEventListener("drop", (event) => {
  if (!event.dataTransfer?.files.length) return;
  event.preventDefault();
  void addFiles([...event.dataTransfer.files]);
});
addEventListener("keydown", (event) => {
  if (!(event.ctrlKey || event.metaKey) || !["Enter", "s"].includes(event.key)) return;
  event.preventDefault();
  if (event.key === "Enter") playground.player?.restart();
  else toast("Your work is kept in this browser as you type. Download gives you a file.");
});
// A click on a dialog's backdrop has the dialog itself as its target.
for (const it of document.querySelectorAll("dialog")) {
  it.onclick = ({ target, clientX: x, clientY: y }) => {
    const { left, right, top, bottom } = it.getBoundingClientRect();
    if (target === it && (x < left || x > right || y < top || y > bottom)) it.close();
  };
}
addEventListener("popstate", followAddress);

Promise.all([fetched(engineFile).then((response) => response.arrayBuffer()), followAddress()]).then(
  ([compressed]) => playground.startEngine(new Uint8Array(compressed)),
  (why) => byId("player").replaceChildren(element("p", { className: "waiting" }, why.message)),
);
