/** A level with all that it needs, as the engine takes it. */
export interface Level {
  /** The name of its own file. */
  name: string;
  /** Where its modules and files are looked for. Each is a prefix of names in `files`. */
  folders: string[];
  mods: { name: string; folders: string[] }[];
  files: Map<string, Uint8Array>;
  params: Map<string, number>;
  /** In decimal, as it may need 64 bits. With none, each start has a new one. */
  seed: string | null;
}

/** What may follow `#` in the address of a page: `seed=7&pause=10`. */
export interface Wishes {
  seed?: string;
  /** Simulated seconds to run at full speed, before pausing. */
  pause?: number;
}

export function wishesIn(fragment: string): Wishes {
  const given = new URLSearchParams(fragment.slice(1));
  const seed = given.get("seed") ?? "";
  const pause = Number.parseFloat(given.get("pause") ?? "");
  return {
    seed: /^\d+$/.test(seed) && BigInt(seed) < 2n ** 64n ? seed : undefined,
    pause: pause >= 0 ? pause : undefined,
  };
}
