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

export function isBundled(file: string): boolean {
  return file.startsWith("(bundled)/");
}

/** What may follow `#` in the address of a page: `seed=7&pause=10`. */
export interface Wishes {
  seed?: string;
  /** Simulated seconds to run at full speed, before pausing. */
  pause?: number;
  /** Why a wish is not granted. */
  complaint?: string;
}

export function wishesIn(fragment: string): Wishes {
  const given = new URLSearchParams(fragment.slice(1));
  const [seed, pause] = [given.get("seed"), given.get("pause")];
  if (seed !== null && !(/^\d+$/.test(seed) && BigInt(seed) < 2n ** 64n)) {
    return { complaint: "The seed in the address must be a whole number, from 0 to 2^64 - 1." };
  }
  if (pause !== null && !(Number(pause) >= 0)) {
    return { complaint: "The pause in the address must be a number of seconds." };
  }
  return { seed: seed ?? undefined, pause: pause === null ? undefined : Number(pause) };
}
