/** What web/bundle.ts gathers from the rest of the project. */
declare module "built:worker" {
  /** The worker's script. */
  const script: string;
  export default script;
}

declare module "built:library" {
  /** The Lua of each bundled machine, by its name. */
  export const machines: Record<string, string>;
  /** The Lua of each bundled script, by the name that `require` takes. */
  export const scripts: Record<string, string>;
  /** The generated LuaCATS file. */
  export const types: string;
  export const starter: string;
  /** The name of the engine's file, which changes with its content. */
  export const engineFile: string;
}
