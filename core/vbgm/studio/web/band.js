// Plays a take's lanes through Web Audio, each on a fader. To the player it is one sound.
//
// Chunks are laid end to end on the sound card's clock, so the lanes cannot drift apart. Another
// take joins at the same sample, while the last fades out.

/** @import { Source } from "./chunks.js" */
import { CHUNK_SECONDS, chunkOf } from "./chunks.js";
import { setup } from "./session.js";

const TICK_MILLISECONDS = 50;
const CHUNKS_AHEAD = 2;
// A start is set this far ahead of the sound card, so that every lane is in time for it.
const LEAD_SECONDS = 0.03;
// The time constant of a fader, and of a change of take: too slow to click, too quick to notice.
const GLIDE_SECONDS = 0.005;
// A browser that will not start before the user has clicked says nothing. It has this long.
const PERMISSION_MILLISECONDS = 400;

/**
 * @typedef {Source & { gains: number[] }} Mix
 *
 * @typedef {object} Voice
 * @property {Mix} mix
 * @property {GainNode[]} faders
 * @property {Set<AudioBufferSourceNode>} playing
 * @property {number} next The first chunk that is not yet set to play.
 */

/**
 * Sends "waiting" if its sound runs out, and "heard" when another mix has taken over.
 *
 * @implements {Playable}
 */
export class Band extends EventTarget {
  context = new AudioContext({ sampleRate: setup.sampleRate });
  output = new GainNode(this.context);
  paused = true;
  seeking = false;
  ended = false;
  readyState = 1;
  error = null;
  volume = 1;
  muted = false;
  playbackRate = 1;
  preservesPitch = false;
  /** @type {Source[]} Takes to have ready, so that a switch to one is heard at once. */
  standby = [];
  /** @type {Mix | null} */
  #mix = null;
  /** @type {Voice | null} */
  #voice = null;
  /** Where it was last set, and while it plays, the sound card's time for the take's second 0. */
  #place = 0;
  #origin = 0;

  constructor() {
    super();
    this.output.connect(this.context.destination);
    setInterval(this.#tick, TICK_MILLISECONDS);
  }

  get src() {
    return this.#mix?.path ?? "";
  }

  get duration() {
    return this.#mix?.seconds ?? NaN;
  }

  /** The address of the take that is coming out, if one is. */
  get heard() {
    return this.#voice?.mix.path;
  }

  /** What is reaching the ear, which on a wireless link is well behind what is being sent. */
  get currentTime() {
    if (this.paused) return this.#place;
    const { contextTime, performanceTime } = this.context.getOutputTimestamp();
    const since = (performance.now() - (performanceTime ?? 0)) / 1000;
    const now = contextTime ? Math.min(contextTime + since, this.context.currentTime) : 0;
    return clamp(now - this.#origin, this.#place, this.duration);
  }

  set currentTime(seconds) {
    this.pause();
    this.#place = seconds;
    this.seeking = Boolean(this.#mix) && !this.#chunkAt(seconds);
  }

  /** @param {Mix | null} mix */
  hear(mix) {
    this.#mix = mix;
    if (!mix) return this.pause();
    if (this.#voice?.mix.version === mix.version) this.#setFaders(this.#voice, mix);
    this.seeking = this.paused;
    this.#tick();
  }

  async play() {
    const resumed = this.context.resume();
    if (this.paused) {
      const { sampleRate, currentTime } = this.context;
      const origin = currentTime + LEAD_SECONDS - this.#place;
      this.#origin = Math.round(origin * sampleRate) / sampleRate;
      this.paused = false;
      this.#tick();
    }
    await Promise.race([resumed, new Promise((done) => setTimeout(done, PERMISSION_MILLISECONDS))]);
    if (this.context.state !== "running" && !navigator.userActivation.hasBeenActive) {
      throw new DOMException("The browser wants a click first.", "NotAllowedError");
    }
  }

  pause() {
    this.#place = this.currentTime;
    this.paused = true;
    this.#release(this.context.currentTime);
  }

  #tick = () => {
    const mix = this.#mix;
    if (!mix) return;
    const soon = this.context.currentTime + LEAD_SECONDS;
    const place = this.paused ? this.#place : Math.max(soon - this.#origin, this.#place);
    const here = this.#chunkAt(place);
    if (here && this.seeking) {
      this.seeking = false;
      this.dispatchEvent(new Event("seeked"));
    }
    if (here && !this.paused && this.#voice?.mix.version !== mix.version) this.#join(mix, place);
    if (!this.paused) this.#schedule(place);
    // The take that is heard comes first, and its first chunk before the rest.
    if (!here) return;
    const wanted = [mix, ...this.standby].flatMap((source) =>
      Array.from({ length: source === mix ? CHUNKS_AHEAD + 1 : 2 }, (_, ahead) => ({
        source,
        seconds: place + ahead * CHUNK_SECONDS,
      })),
    );
    wanted.every(({ source, seconds }) => this.#chunkAt(seconds, source));
  };

  /**
   * Past the end there is nothing to wait for, so that has a chunk of no lanes.
   *
   * @param {number} seconds
   * @param {Source | null} source
   */
  #chunkAt(seconds, source = this.#mix) {
    const index = Math.floor(seconds / CHUNK_SECONDS);
    if (!source || index * CHUNK_SECONDS >= source.seconds) return [];
    return chunkOf(source, index, this.#tick);
  }

  /**
   * @param {Mix} mix
   * @param {number} place
   */
  #join(mix, place) {
    const when = this.#origin + place;
    const faders = mix.gains.map((gain) => {
      const fader = new GainNode(this.context, { gain: 0 });
      fader.gain.setTargetAtTime(gain, when, this.#voice ? GLIDE_SECONDS : GLIDE_SECONDS / 10);
      fader.connect(this.output);
      return fader;
    });
    this.#release(when);
    this.#voice = { mix, faders, playing: new Set(), next: Math.floor(place / CHUNK_SECONDS) };
    this.dispatchEvent(new Event("heard"));
  }

  /** @param {number} place */
  #schedule(place) {
    const voice = this.#voice;
    while (voice && voice.next * CHUNK_SECONDS < place + CHUNKS_AHEAD * CHUNK_SECONDS) {
      const start = voice.next * CHUNK_SECONDS;
      const lanes = this.#chunkAt(start, voice.mix);
      if (!lanes) break;
      const from = Math.round(Math.max(start, place) * setup.sampleRate) / setup.sampleRate;
      lanes.forEach((buffer, lane) => {
        const source = new AudioBufferSourceNode(this.context, { buffer });
        source.connect(voice.faders[lane]);
        source.start(this.#origin + from, from - start);
        source.onended = () => voice.playing.delete(source);
        voice.playing.add(source);
      });
      voice.next++;
    }
    if (!voice || voice.next * CHUNK_SECONDS < place) this.dispatchEvent(new Event("waiting"));
  }

  /**
   * @param {Voice} voice
   * @param {Mix} mix
   */
  #setFaders(voice, mix) {
    const another = voice.mix.path !== mix.path;
    voice.faders.forEach(({ gain }, lane) => {
      if (mix.gains[lane] === voice.mix.gains[lane]) return;
      gain.cancelScheduledValues(this.context.currentTime);
      gain.setTargetAtTime(mix.gains[lane], this.context.currentTime, GLIDE_SECONDS);
    });
    voice.mix = mix;
    if (another) this.dispatchEvent(new Event("heard"));
  }

  /** @param {number} when On the sound card's clock. */
  #release(when) {
    for (const { gain } of this.#voice?.faders ?? []) {
      gain.cancelScheduledValues(when);
      gain.setTargetAtTime(0, when, GLIDE_SECONDS);
    }
    for (const source of this.#voice?.playing ?? []) source.stop(when + 10 * GLIDE_SECONDS);
    this.#voice = null;
  }
}
