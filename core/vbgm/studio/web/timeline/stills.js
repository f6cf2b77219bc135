// Thumbnails, taken from a second video element as the timeline asks for them.

const KEPT_STILLS = 400;
const HEIGHT_PIXELS = 90;

const video = make("video", { muted: true, preload: "auto" });
/** @type {Map<number, HTMLCanvasElement>} By their times. */
const stills = new Map();
/** @type {number[]} */
let wanted = [];
/** @type {number | null} */
let seeking = null;
let source = "";

/** Sends "change" when there is a new one. */
export const thumbnails = new EventTarget();

/** The picture's width over its height. */
export const shape = () => video.videoWidth / video.videoHeight || 16 / 9;

/**
 * For each time its still, or until that has come the nearest that there is.
 *
 * @param {string} address The picture's.
 * @param {number[]} times
 */
export function stillsAt(address, times) {
  if (address !== source) {
    stills.clear();
    [source, seeking] = [address, null];
    if (address) video.src = address;
  }
  wanted = address ? times.filter((seconds) => !stills.has(seconds)) : [];
  next();
  const known = [...stills.keys()];
  return times.map((seconds) => {
    const nearer = (/** @type {number} */ a, /** @type {number} */ b) =>
      Math.abs(a - seconds) <= Math.abs(b - seconds) ? a : b;
    return stills.get(stills.has(seconds) ? seconds : known.reduce(nearer, Infinity));
  });
}

function next() {
  if (seeking !== null || !video.readyState || !wanted.length) return;
  // From the middle of what is missing, so that a rough strip is there soon.
  [seeking] = wanted.splice(wanted.length >> 1, 1);
  video.currentTime = seeking;
}

video.onloadedmetadata = () => thumbnails.dispatchEvent(new Event("change"));
video.onseeked = () => {
  if (seeking === null) return;
  const still = make("canvas", {
    width: Math.round(HEIGHT_PIXELS * shape()),
    height: HEIGHT_PIXELS,
  });
  still.getContext("2d")?.drawImage(video, 0, 0, still.width, still.height);
  stills.set(seeking, still);
  for (const old of [...stills.keys()].slice(0, -KEPT_STILLS)) stills.delete(old);
  seeking = null;
  thumbnails.dispatchEvent(new Event("change"));
};
