/** Keeps a user's levels in the browser. */
import { createStore, delMany, get, keys, promisifyRequest } from "idb-keyval";
import { MAIN, type Project, titleOf } from "./project.ts";

/** A level's record is written at each keystroke, so its assets have one of their own. */
interface Stored extends Omit<Project, "assets"> {
  title: string;
  changed: number;
  /** New at each write, so that a tab can tell whether another has written since. */
  revision: string;
}

export interface Listing {
  id: string;
  title: string;
  changed: number;
  lines: number;
}

const store = createStore("kugi", "levels");
const newId = () => crypto.getRandomValues(new Uint32Array(3)).join("-");

/** A project and its place in the store. It has none until it is first changed, so opening one replaces nothing. */
export class Work {
  #revision: string | undefined;
  #storedAssets: Project["assets"] | undefined;
  #writes = Promise.resolve();

  constructor(
    readonly project: Project,
    public id?: string,
  ) {}

  static async open(id: string): Promise<Work | undefined> {
    const stored = await get<Stored>(`level ${id}`, store);
    if (!stored) return undefined;
    const assets = (await get<Project["assets"]>(`assets ${id}`, store)) ?? new Map();
    const work = new Work({ texts: stored.texts, params: stored.params, assets }, id);
    [work.#revision, work.#storedAssets] = [stored.revision, assets];
    return work;
  }

  /** To have the assets written, give the project a new map of them. */
  save(): Promise<void> {
    this.#writes = this.#writes.catch(() => {}).then(() => this.#write());
    return this.#writes;
  }

  async #write(): Promise<void> {
    const { texts, params, assets } = this.project;
    const stored: Stored = {
      texts,
      params,
      title: titleOf(this.project),
      changed: Date.now(),
      revision: newId(),
    };
    this.id = await store("readwrite", async (levels) => {
      const there = await promisifyRequest<Stored | undefined>(levels.get(`level ${this.id}`));
      // If another tab has changed it, both versions are kept.
      const id = this.id && there?.revision === this.#revision ? this.id : newId();
      levels.put(stored, `level ${id}`);
      if (id !== this.id || assets !== this.#storedAssets) levels.put(assets, `assets ${id}`);
      await promisifyRequest(levels.transaction);
      return id;
    });
    [this.#revision, this.#storedAssets] = [stored.revision, assets];
  }
}

/** The newest first. */
export async function listLevels(): Promise<Listing[]> {
  const names = (await keys<string>(store)).filter((key) => key.startsWith("level "));
  const listings = names.map(async (key) => {
    const { title = "", changed = 0, texts } = (await get<Stored>(key, store)) ?? {};
    return {
      id: key.slice("level ".length),
      title,
      changed,
      lines: texts?.get(MAIN)?.trim().split("\n").length ?? 0,
    };
  });
  return (await Promise.all(listings)).sort((a, b) => b.changed - a.changed);
}

export function deleteLevel(id: string): Promise<void> {
  return delMany([`level ${id}`, `assets ${id}`], store);
}
