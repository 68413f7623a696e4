/** Runs the machine and draws it, away from the page's thread. engine/web is the other side. */
import { XzReadableStream } from "xz-decompress";
import init, { Game, Level, Screen } from "../../generated/kugi.js";
import { type Fault, LOADINGS, type News, type Place, type Request } from "./messages.ts";

type Asking<Type> = Extract<Request, { type: Type }>;
type Wanted = Asking<"load">;

const STATUS_MILLISECONDS = 100;
/** WebKit does not show the first picture after a change of size. */
const PICTURES_AFTER_A_CHANGE = 3;

let game: Game | undefined;
let screen: { drawer: Screen; isLost: () => boolean } | undefined;
let size = { width: 1, height: 1, density: 1 };
let pointer: Place | null = null;
let isPaused = false;
let skipTo: number | undefined;
/** The newest request to load, until it is carried out. */
let wanted: Wanted | undefined;
let lastGood: Wanted["level"] | undefined;
/** Pictures to draw even if nothing moves. */
let owed = PICTURES_AFTER_A_CHANGE;
/** The first picture compiles the shaders, and the run waits for it. */
let hasDrawn = false;
let hasBooted = false;
let told = { status: "", at: 0 };
let workTimer: ReturnType<typeof setTimeout> | undefined;
let drawIsDue = false;

function tell(news: News, transfer: Transferable[] = []): void {
  postMessage(news, { transfer });
}

/** The engine throws only strings. Anything else is a trap, after which its memory cannot be trusted. */
function failure(thrown: unknown): string {
  if (typeof thrown === "string") return thrown;
  throw thrown;
}

function crash(why: unknown): void {
  tell({ type: "crashed", why: String(why), hasBooted });
  close();
}

async function boot(compressed: Uint8Array): Promise<void> {
  // On a page from file://, WebKit's workers cannot read a Blob.
  const stream = new XzReadableStream(new Response(compressed as BodyInit).body as ReadableStream);
  await init({ module_or_path: await new Response(stream).arrayBuffer() });
  hasBooted = true;
}

async function openCanvas({ canvas, withWebGpu }: Asking<"canvas">): Promise<void> {
  // wgpu never asks whether WebGL's context is lost, and Firefox gives that out only once. So it is caught on its way.
  let context: { isContextLost?(): boolean } | null = null;
  const getContext = (...args: unknown[]) => {
    context = Reflect.apply(OffscreenCanvas.prototype.getContext, canvas, args);
    return context;
  };
  try {
    const drawer = await Screen.open(Object.assign(canvas, { getContext }), withWebGpu);
    screen = { drawer, isLost: () => context?.isContextLost?.() ?? false };
    canvas.addEventListener("webglcontextlost", wake);
  } catch (why) {
    tell({ type: "canvasFailed", why: String(why) });
  }
}

function handOver(level: Wanted["level"], seed: string): Level {
  const made = new Level(level.name, level.folders, BigInt(seed));
  for (const mod of level.mods) made.addMod(mod.name, mod.folders);
  for (const [name, bytes] of level.files) made.addFile(name, bytes);
  for (const [name, value] of level.params) made.setParam(name, value);
  return made;
}

/** Returns why the level was refused, if it was. */
function tryLoad({ how, level, seed, skipTo: seconds }: Wanted): Fault | null {
  try {
    if (game && how === "reload") {
      game.reload(handOver(level, seed));
    } else {
      const successor = new Game(handOver(level, seed));
      game?.free();
      [game, skipTo, hasDrawn] = [successor, seconds, false];
    }
    lastGood = level;
    return null;
  } catch (thrown) {
    return JSON.parse(failure(thrown));
  }
}

function load(request: Wanted): void {
  if (request.how === "open") {
    game?.free();
    [game, lastGood, told.status] = [undefined, undefined, ""];
  }
  const refusal = tryLoad(request);
  if (refusal && request.how === "restart" && lastGood) tryLoad({ ...request, level: lastGood });
  tell({ type: "loaded", refusal, hasGame: game !== undefined });
}

function isRunning(): boolean {
  return !isPaused && hasDrawn && skipTo === undefined && screen !== undefined;
}

function work(): void {
  clearTimeout(workTimer);
  if (wanted) load(wanted);
  wanted = undefined;
  if (!game) return;
  if (skipTo !== undefined && game.skipTo(skipTo)) skipTo = undefined;
  game.setPaused(!isRunning());
  if (game.isMoving()) {
    workTimer = setTimeout(work, game.advance());
    const samples = game.mix();
    if (samples.length > 0) tell({ type: "sound", samples }, [samples.buffer]);
  } else if (skipTo !== undefined) {
    workTimer = setTimeout(work);
    return;
  }
  if ((owed > 0 || game.isMoving()) && !drawIsDue) {
    drawIsDue = true;
    requestAnimationFrame(draw);
  }
  tellStatus(game);
}

function draw(): void {
  drawIsDue = false;
  if (!game || !screen || skipTo !== undefined) return;
  try {
    if (screen.isLost()) throw "the graphics were lost";
    // The camera may have moved under a pointer that has not.
    if (isRunning()) game.point(pointer?.[0], pointer?.[1]);
    if (game.isMoving()) game.advance();
    screen.drawer.draw(game, size.width, size.height, size.density);
    [owed, hasDrawn] = [Math.max(owed - 1, 0), true];
  } catch (thrown) {
    tell({ type: "canvasFailed", why: failure(thrown) });
    screen.drawer.free();
    screen = undefined;
  }
  work();
}

function tellStatus(game: Game): void {
  const now = performance.now();
  if (!hasDrawn || (game.isMoving() && now < told.at + STATUS_MILLISECONDS)) return;
  const status = game.status();
  if (status !== told.status) tell({ type: "status", status: JSON.parse(status) });
  told = { status, at: now };
}

function wake(): void {
  owed = PICTURES_AFTER_A_CHANGE;
  clearTimeout(workTimer);
  workTimer = setTimeout(work);
}

async function serve(request: Request): Promise<void> {
  switch (request.type) {
    case "boot":
      return boot(request.compressed);
    case "canvas":
      await openCanvas(request);
      break;
    case "size":
      size = request;
      break;
    case "load":
      wanted =
        wanted && LOADINGS.indexOf(wanted.how) > LOADINGS.indexOf(request.how)
          ? { ...wanted, level: request.level }
          : request;
      break;
    case "pause":
      isPaused = request.paused;
      break;
    // Input has no need to wake it, and a stream of input would keep putting the next tick off.
    case "key":
      if (isRunning() || !request.down) game?.setKey(request.key, request.down);
      return;
    case "point":
      pointer = request.place;
      return;
    case "click":
      if (isRunning()) game?.click(...request.place);
      return;
  }
  wake();
}

let served = Promise.resolve();
addEventListener("message", ({ data }: MessageEvent<Request>) => {
  if (data.type === "load") tell({ type: "heard" });
  served = served.then(() => serve(data)).catch(crash);
});
addEventListener("error", (event) => {
  event.preventDefault();
  crash(event.message);
});
