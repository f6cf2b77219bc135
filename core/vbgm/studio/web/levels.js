// The faders as they stand now. They are heard at once, and become a take when they are let go.

/** @import { Level, Take } from "./types.js" */
import { session } from "./session.js";

/** What the fader of the picture's own sound is called. */
export const OWN_SOUND = "video";

/** Sends "change" when a fader moves. */
export const levels = new EventTarget();
/** @type {Map<string, Level>} Those that are not yet in a take. */
const moved = new Map();

/**
 * @param {Take} take
 * @param {string} part
 */
export function levelOf(take, part) {
  return moved.get(part) ?? take.levels[part];
}

/**
 * Each lane's gain: the parts', and last that of the picture's sound. An export has the same.
 *
 * @param {Take} take
 */
export function gainsOf(take) {
  const parts = take.parts.map(({ name }) => levelOf(take, name));
  const soloing = parts.some(({ solo }) => solo);
  /** @param {Level} level */
  const gain = ({ mute, gain_db }) => (mute ? 0 : 10 ** (gain_db / 20));
  return [
    ...parts.map((level) => (soloing && !level.solo ? 0 : gain(level))),
    take.ownSound ? gain(levelOf(take, OWN_SOUND)) : 0,
  ];
}

/**
 * @param {string} part
 * @param {Partial<Level>} change
 * @param {string} [title] With this, the move is over, and is kept as a take.
 */
export async function moveLevel(part, change, title) {
  if (!session.take) return;
  const level = { ...levelOf(session.take, part), ...change };
  moved.set(part, level);
  levels.dispatchEvent(new Event("change"));
  if (!title) return;
  const words = [level.gain_db, ...(level.mute ? ["mute"] : []), ...(level.solo ? ["solo"] : [])];
  await session.change({ title, options: { level: words.map((word) => `${part}=${word}`) } });
  if (moved.get(part) === level) moved.delete(part);
  levels.dispatchEvent(new Event("change"));
}
