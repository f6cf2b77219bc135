// A take's sound, fetched a few seconds at a time, with a lane for each part.

import { request } from "./api.js";
import { setup } from "./session.js";

// Each is about 5 MB. The take that plays needs four, and each that is ready to take over two.
const KEPT_CHUNKS = 24;
const RETRY_MILLISECONDS = 1000;

export const CHUNK_SECONDS = setup.chunkSamples / setup.sampleRate;

/**
 * @typedef {object} Source
 * @property {string} path The take's address.
 * @property {string} version
 * @property {number} seconds
 * @property {boolean} [spare] Nobody is waiting to hear it.
 */

/** @type {Map<string, AudioBuffer[] | null>} One that is on its way is null. */
const chunks = new Map();

/**
 * A chunk's lanes if it is here. If not it is sent for, and `onArrival` is called when it comes.
 *
 * @param {Source} source
 * @param {number} index
 * @param {() => void} onArrival
 */
export function chunkOf(source, index, onArrival) {
  const key = `${source.version}#${index}`;
  const known = chunks.get(key);
  chunks.delete(key);
  chunks.set(key, known ?? null);
  if (known === undefined) {
    fetchLanes(`${source.path}/sound/${index}${source.spare ? "?spare" : ""}`).then(
      (lanes) => {
        chunks.set(key, lanes);
        for (const old of [...chunks.keys()].slice(0, -KEPT_CHUNKS)) chunks.delete(old);
        onArrival();
      },
      () => setTimeout(() => chunks.delete(key), RETRY_MILLISECONDS),
    );
  }
  return known ?? null;
}

/** @param {string} path */
async function fetchLanes(path) {
  const samples = new Float32Array(await (await request(path)).arrayBuffer());
  const { chunkSamples: length, sampleRate } = setup;
  return Array.from({ length: samples.length / length / 2 }, (_, lane) => {
    const buffer = new AudioBuffer({ length, sampleRate, numberOfChannels: 2 });
    for (const channel of [0, 1]) {
      const start = (2 * lane + channel) * length;
      buffer.copyToChannel(samples.subarray(start, start + length), channel);
    }
    return buffer;
  });
}
