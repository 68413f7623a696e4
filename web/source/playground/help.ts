/** Shows the reference: one entry, and the whole of it with a search. */
import { byId, element } from "../common/dom.ts";
import type { Entry, Reference } from "./reference.ts";

/** What stands between backticks is set as code. */
function prose(doc: string): (Node | string)[] {
  return doc.split("`").map((piece, place) => (place % 2 ? element("code", {}, piece) : piece));
}

export function explain({ name, type, doc, params }: Entry, prefix = ""): HTMLElement {
  const kind = element(
    "span",
    { className: "type" },
    params || !type ? type : ` ${type.replaceAll("kugi.", "")}`,
  );
  return element("span", { className: "entry" }, element("b", {}, prefix + name), kind, " ", ...prose(doc));
}

export function fillHelp(reference: Reference): void {
  const functions: [string, Entry][] = [
    ...reference.members("kugi").map((entry): [string, Entry] => ["kugi.", entry]),
    ...reference.events.map((entry): [string, Entry] => ["kugi.on: ", entry]),
    ...reference.modules.flatMap((module): [string, Entry][] => [
      [
        "",
        {
          ...module,
          name: `require "${module.name}"`,
          type: module.params ? ` → function${module.type}` : "",
        },
      ],
      ...reference.members(`require ${module.name}`).map((it): [string, Entry] => [`${module.name}.`, it]),
    ]),
  ];
  const search = byId<HTMLInputElement>("search");
  const show = () => {
    const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
    // A field that many parts share is listed once.
    const listed = new Set<string>();
    const found = functions.flatMap(([prefix, entry]) => {
      const holds = (text: string) => words.every((word) => text.toLowerCase().includes(word));
      const own = `${prefix}${entry.name} ${entry.doc}`;
      const fields = reference
        .members(entry.params?.[0])
        .filter(
          (it) =>
            holds(own) || (holds(`${own} ${it.name} ${it.doc}`) && !listed.has(it.doc) && listed.add(it.doc)),
        );
      if (!holds(own) && fields.length === 0) return [];
      const rows = fields.map((field) => element("p", {}, explain(field)));
      const summary = element("summary", {}, explain(entry, prefix));
      const node =
        rows.length > 0
          ? element("details", { open: !holds(own) }, summary, ...rows)
          : element("p", {}, explain(entry, prefix));
      return [
        {
          node,
          rank:
            2 * Number(holds(entry.name)) +
            Number(holds(own)) +
            2 * Number(fields.some((it) => it.name === words[0])),
        },
      ];
    });
    found.sort((a, b) => b.rank - a.rank);
    byId("entries").replaceChildren(
      ...(found.length > 0 ? found.map((it) => it.node) : ["Nothing matches."]),
    );
  };
  search.oninput = show;
  show();
}
