/** Plays the blocks of sound that the engine mixes, end to end. */

/** As in engine/web/game.rs. */
const RATE = 48_000;
/** How far ahead of the speaker a block is queued, in seconds. It grows if blocks come late. */
const LEAD = { least: 0.05, most: 0.25 };

export class Speaker {
  isMuted = false;
  #context: AudioContext | undefined;
  /** The sample at which the next block starts. */
  #next = 0;
  #lead = LEAD.least;

  /** Browsers allow sound only after a key, a click or a touch. */
  unlock(): void {
    if (!("AudioContext" in window)) return;
    this.#context ??= new AudioContext({ sampleRate: RATE });
    if (this.#context.state !== "running") this.#context.resume().catch(() => {});
  }

  /** Takes left and right in turn. */
  play(samples: Float32Array): void {
    const context = this.#context;
    if (this.isMuted || context?.state !== "running") return;
    const ahead = this.#next / RATE - context.currentTime;
    // The engine's clock has gained on the speaker's.
    if (ahead > this.#lead + LEAD.most) return;
    if (ahead < 0) {
      // A short gap is a late block, and a long one was a silence.
      const factor = ahead > -this.#lead ? 1.3 : 0.8;
      this.#lead = Math.min(Math.max(this.#lead * factor, LEAD.least), LEAD.most);
      this.#next = Math.ceil((context.currentTime + this.#lead) * RATE);
    }
    const buffer = context.createBuffer(2, samples.length / 2, RATE);
    for (const side of [0, 1]) {
      buffer.getChannelData(side).set(samples.filter((_, index) => index % 2 === side));
    }
    const source = new AudioBufferSourceNode(context, { buffer });
    source.connect(context.destination);
    source.start(this.#next / RATE);
    this.#next += buffer.length;
  }
}
