/** Keeps the level that is open, the editor and the machine in step. */
import { scripts, types } from "built:library";
import { bareAddress, byId, onChange } from "../common/dom.ts";
import type { Wishes } from "../common/level.ts";
import type { Param } from "../engine/messages.ts";
import { Player } from "../player/player.ts";
import { assistance } from "./assistance.ts";
import { Editor } from "./editor.ts";
import { type Arrival, listFiles } from "./files.ts";
import { explain } from "./help.ts";
import { listProblems, type Problem, problemsOf } from "./problems.ts";
import { levelOf, MAIN, type Project, projectOf, titleOf } from "./project.ts";
import { type Entry, Reference } from "./reference.ts";
import { sliders } from "./sliders.ts";
import { Work } from "./store.ts";
import { toast } from "./toast.ts";

/** The board is rebuilt once the typing has rested for this long. */
const TYPING_MILLISECONDS = 250;
const USUAL_HINT = "Type kugi. to see every part. In a part's braces, Ctrl+Space lists its fields.";

export class Playground {
  readonly reference = new Reference(types, scripts);
  readonly editor: Editor;
  /** There is none until the engine has been fetched. */
  player: Player | undefined;
  #work = new Work(projectOf(""));
  #wishes: Wishes = {};
  /** Each parameter's default, as last loaded. */
  readonly #defaults = new Map<string, number>();
  #reloadTimer: ReturnType<typeof setTimeout> | undefined;

  constructor() {
    const files = () => [...this.project.texts.keys(), ...this.project.assets.keys()].slice(1);
    const hint = (entry?: Entry) => byId("hint").replaceChildren(entry ? explain(entry) : USUAL_HINT);
    this.editor = new Editor(byId("editor"), assistance(this.reference, files, hint), (file, text) => {
      this.project.texts.set(file, text);
      this.#changed(TYPING_MILLISECONDS);
    });
    hint();
  }

  get project(): Project {
    return this.#work.project;
  }

  get title(): string {
    return (!this.player?.refusal && this.player?.status?.board?.title) || titleOf(this.project);
  }

  startEngine(compressed: Uint8Array): void {
    this.player = new Player(byId("player"), compressed, () => this.#showStatus());
    this.player.open(levelOf(this.project), this.#wishes);
  }

  open(work: Work, wishes: Wishes = {}): void {
    clearTimeout(this.#reloadTimer);
    [this.#work, this.#wishes] = [work, wishes];
    if (wishes.complaint) toast(wishes.complaint, true);
    this.#defaults.clear();
    this.editor.forget();
    this.showFile(MAIN);
    this.#showTitle(titleOf(this.project));
    this.player?.open(levelOf(this.project), wishes);
  }

  showFile(name: string): void {
    this.editor.show(name, this.project.texts.get(name) ?? "");
    if (this.player) this.editor.mark(problemsOf(this.player, this.project.texts));
    listFiles(byId("files"), this.project, name, {
      open: (name) => {
        this.showFile(name);
        this.editor.focus();
      },
      remove: (name) => this.#remove(name),
    });
  }

  /** A level is opened beside the user's others, and any other file joins the one that is open. */
  take(arrival: Arrival): void {
    if ("level" in arrival) {
      history.pushState(null, "", bareAddress());
      this.open(new Work(arrival.level));
      this.#changed(0);
      return;
    }
    const { name, content, use } = arrival;
    const { texts, assets } = this.project;
    if (typeof content !== "string") this.project.assets = new Map([...assets, [name, content]]);
    else if ((texts.get(name) ?? content) === content || confirm(`Replace ${name}?`))
      texts.set(name, content);
    else return;
    this.showFile(this.editor.file);
    this.#changed(0);
    toast(`Added. Use it as ${use}`);
  }

  #remove(name: string): void {
    if (!confirm(`Remove ${name} from this machine?`)) return;
    this.project.texts.delete(name);
    this.project.assets = new Map([...this.project.assets].filter(([other]) => other !== name));
    this.showFile(name === this.editor.file ? MAIN : this.editor.file);
    this.editor.focus();
    this.#changed(0);
  }

  #changed(delay: number): void {
    clearTimeout(this.#reloadTimer);
    this.#reloadTimer = setTimeout(() => {
      this.player?.reload(levelOf(this.project));
    }, delay);
    const work = this.#work;
    // The address no longer describes the level, but reloading the page must still find it.
    const note = () => {
      if (work === this.#work && history.state?.id !== work.id) {
        history.replaceState({ id: work.id }, "", bareAddress());
      }
    };
    work
      .save()
      .then(note, () => toast("This browser cannot keep your work. Download it before you leave.", true));
  }

  #showStatus(): void {
    if (!this.player) return;
    const { status } = this.player;
    this.#showProblems(problemsOf(this.player, this.project.texts));
    this.#showTitle(this.title);
    this.#showParams(status?.params ?? []);
    for (const param of status?.params ?? []) this.#followDefault(param);
    this.#showPrinted(status?.printed ?? []);
    // Enough places to tell a tenth of a ball's width.
    const places = Math.min(Math.max(Math.ceil(-Math.log10(status?.board?.ballRadius ?? 1)), 0), 12);
    const [x, y] = status?.pointer?.map((it) => it.toFixed(places)) ?? [];
    byId("place").textContent = x ? `x = ${x}, y = ${y}` : "";
  }

  /** A new default in the code wins over the slider, or typing it would seem to do nothing. */
  #followDefault({ name, default: usual }: Param): void {
    const hasChanged = (this.#defaults.get(name) ?? usual) !== usual;
    this.#defaults.set(name, usual);
    if (hasChanged && this.project.params.delete(name)) this.#changed(0);
  }

  readonly #showTitle = onChange((title: string) => {
    byId("title").textContent = title;
    document.title = `${title} - Kugi playground`;
  });

  readonly #showProblems = onChange((problems: Problem[]) => {
    this.editor.mark(problems);
    listProblems(byId("problems"), problems, ({ file, line }) => {
      if (!this.project.texts.has(file)) return;
      this.showFile(file);
      this.editor.goTo(line ?? 1);
    });
  });

  readonly #showParams: (params: Param[]) => void = sliders(byId("sliders"), (name, value) => {
    if (value === undefined) this.project.params.delete(name);
    else this.project.params.set(name, value);
    this.#changed(0);
  });

  readonly #showPrinted = onChange((lines: string[]) => {
    const printed = Object.assign(byId("printed"), {
      hidden: lines.length === 0,
      textContent: lines.join("\n"),
    });
    printed.scrollTop = printed.scrollHeight;
  });
}
