/** The dialog of a user's own levels and the bundled machines. */
import { machines } from "built:library";
import { byId, element } from "../common/dom.ts";
import { deleteLevel, type Listing, listLevels } from "./store.ts";

export type Pick = { id: string } | { machine: string };

export async function showGallery(pick: (choice: Pick) => void): Promise<void> {
  const dialog = byId<HTMLDialogElement>("gallery");
  const choose = (choice: Pick) => () => {
    dialog.close();
    pick(choice);
  };
  const row = ({ id, title, changed, lines }: Listing) => {
    const when = new Date(changed).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
    const remove = async () => {
      if (!confirm(`Delete "${title}" for good?`)) return;
      await deleteLevel(id);
      made.remove();
      fresh.focus();
      if (history.state?.id === id) pick({ machine: "starter" });
    };
    const made = element(
      "div",
      {},
      element(
        "button",
        { onclick: choose({ id }) },
        element("strong", {}, title),
        element("small", {}, `${when}, ${lines} lines`),
      ),
      element("button", { onclick: remove, ariaLabel: `Delete ${title}`, title: "Delete" }, "×"),
    );
    return made;
  };
  const card = ([machine, lua]: [string, string]) =>
    element(
      "button",
      { onclick: choose({ machine }) },
      element("img", { src: `gallery/${machine}.png`, alt: "" }),
      element("strong", {}, machine),
      element("small", {}, /^-- *(.*)/.exec(lua)?.[1] ?? ""),
    );
  const fresh = element(
    "button",
    { className: "main", onclick: choose({ machine: "starter" }) },
    "New machine",
  );
  byId("own").replaceChildren(element("div", {}, fresh), ...(await listLevels().catch(() => [])).map(row));
  byId("bundled").replaceChildren(...Object.entries(machines).map(card));
  dialog.showModal();
}
