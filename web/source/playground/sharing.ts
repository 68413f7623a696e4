/** The ways out of the playground: a link, a page, and the Lua. */
import { bareAddress, byId, element } from "../common/dom.ts";
import { pack } from "../common/page.ts";
import { fragmentOf, LONGEST_LINK, levelOf, MAIN, type Project, titleOf, zipOf } from "./project.ts";

/** Many chat programs cut a longer link. */
const SAFE_LINK = 2000;

export async function share(project: Project, isBroken: boolean): Promise<void> {
  const link = `${bareAddress()}#${fragmentOf(project)}`;
  if (link.length > LONGEST_LINK) {
    throw new Error(
      "This machine's files are too large for a link. Download it as a web page, and send that.",
    );
  }
  const field = byId<HTMLInputElement>("link");
  const caution =
    (isBroken ? " The level has an error, so it will not run." : "") +
    (link.length > SAFE_LINK
      ? " Some chat programs cut a link this long. If so, send a downloaded page."
      : "");
  byId("link-note").textContent = `Copy it from here.${caution}`;
  byId<HTMLDialogElement>("sharing").showModal();
  field.value = link;
  field.focus();
  field.select();
  // Only a secure page has the clipboard, and the user may refuse it.
  await navigator.clipboard?.writeText(link).then(
    () => byId("link-note").replaceChildren(`Copied.${caution}`),
    () => {},
  );
}

function download(project: Project, ending: string, content: string | Uint8Array): void {
  const words = titleOf(project)
    .toLowerCase()
    .match(/[\p{L}\p{N}]+/gu) ?? ["machine"];
  const href = URL.createObjectURL(new Blob([content as BlobPart], { type: "application/octet-stream" }));
  element("a", { href, download: `${words.join("-").slice(0, 60)}.${ending}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function downloadLua(project: Project): void {
  if (project.texts.size + project.assets.size > 1) download(project, "zip", zipOf(project));
  else download(project, "lua", project.texts.get(MAIN) ?? "");
}

export async function downloadPage(project: Project, title: string): Promise<void> {
  download(project, "html", pack(await (await fetched("kugi-player.html")).text(), title, levelOf(project)));
}

export async function fetched(file: string): Promise<Response> {
  const response = await fetch(file, { cache: "no-cache" }).catch(() => undefined);
  if (response?.ok) return response;
  const isServed = location.protocol !== "file:";
  throw new Error(
    isServed ? `${file} could not be fetched. Are you online?` : "The playground needs a web server.",
  );
}
