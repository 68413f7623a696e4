/** A level's form inside a packed page. engine/cli/pack.rs writes the same. */
import { Base64 } from "js-base64";
import type { Level } from "./level.ts";

interface Packed extends Omit<Level, "files" | "params"> {
  /** In Base64. */
  files: Record<string, string>;
  params: Record<string, number>;
}

export function unpack(json: string): Level {
  const packed: Packed = JSON.parse(json);
  const files = Object.entries(packed.files).map(
    ([name, text]) => [name, Base64.toUint8Array(text)] as const,
  );
  return { ...packed, files: new Map(files), params: new Map(Object.entries(packed.params)) };
}

/** Fills the two places of the player's page. */
export function pack(player: string, title: string, level: Level): string {
  const files = [...level.files].map(([name, bytes]) => [name, Base64.fromUint8Array(bytes)]);
  const packed: Packed = {
    ...level,
    files: Object.fromEntries(files),
    params: Object.fromEntries(level.params),
  };
  const texts = {
    TITLE: title.replaceAll("&", "&amp;").replaceAll("<", "&lt;"),
    LEVEL: JSON.stringify(packed).replaceAll("<", "\\u003c"),
  };
  return player.replace(/@KUGI_(TITLE|LEVEL)@/g, (_, place: keyof typeof texts) => texts[place]);
}
