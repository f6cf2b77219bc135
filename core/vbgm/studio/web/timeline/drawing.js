// Draws all that cannot be taken hold of: the ruler, the picture, speech, bars, notes and locks.

/** @import { Part, Take } from "../types.js" */
import { gainsOf } from "../levels.js";
import { session } from "../session.js";
import { countUpTo } from "../widgets.js";
import { colourOf } from "./colours.js";
import { selection } from "./selection.js";
import { shape, stillsAt } from "./stills.js";
import { view } from "./view.js";

const RULER_STEPS_SECONDS = [0.25, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600];
// The least room for a label of the ruler, for a bar's number, and between two bar lines.
const [RULER_PIXELS, NUMBER_PIXELS, LINE_PIXELS] = [64, 30, 14];
// No note is held for longer, so one that began before this need not be looked at.
const LONGEST_NOTE_SECONDS = 60;
const FONT = "11px system-ui, sans-serif";

const canvas = byId("canvas", HTMLCanvasElement);
const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
const theme = getComputedStyle(document.documentElement);
const [TEXT, QUIET, LINE, ACCENT] = ["text", "quiet", "line", "accent"].map((name) =>
  theme.getPropertyValue(`--${name}`),
);

/** @typedef {{ top: number, height: number }} Lane */

/** @param {string} id */
function lane(id) {
  const { top, height } = byId(id).getBoundingClientRect();
  return { top: top - canvas.getBoundingClientRect().top, height };
}

/**
 * Fill a stretch of a lane, at least a pixel wide.
 *
 * @param {Lane} lane
 * @param {number} start
 * @param {number} end
 * @param {string} colour
 */
function fill({ top, height }, start, end, colour) {
  if (end < view.start || start > view.end) return;
  const [left, right] = [Math.max(view.x(start), -1), Math.min(view.x(end), view.width + 1)];
  pen.fillStyle = colour;
  pen.fillRect(Math.floor(left), top, Math.max(right - left, 1), height);
}

/**
 * Write at the start of a stretch, if the words fit.
 *
 * @param {Lane} lane
 * @param {number} start
 * @param {number} end
 * @param {string} words
 * @param {string} colour
 * @param {number} [indent] In pixels.
 */
function label({ top, height }, start, end, words, colour, indent = 0) {
  const left = Math.max(view.x(start), 0) + 4 + indent;
  if (left + pen.measureText(words).width > view.x(end) - 2) return;
  pen.fillStyle = colour;
  pen.fillText(words, left, top + height / 2 + 1);
}

function drawRuler() {
  const ruler = lane("ruler-lane");
  const step =
    RULER_STEPS_SECONDS.find((seconds) => seconds >= view.secondsIn(RULER_PIXELS)) ?? view.span;
  for (let at = Math.ceil(view.start / step) * step; at < view.end; at += step) {
    fill(ruler, at, at, LINE);
    label(ruler, at, Math.min(at + step, view.end), clockText(at).replace(/\.00$/, ""), QUIET);
  }
}

/** @param {Take} take */
function drawPicture(take) {
  const strip = lane("stills-lane");
  const { picture } = session.mediaOf(take);
  const width = strip.height * shape();
  // Steps that are powers of two share their stills from one zoom to the next.
  const grid = 2 ** Math.floor(Math.log2(view.secondsIn(width)));
  const step = view.secondsIn(width);
  const first = Math.floor(view.start / step);
  const starts = Array.from(
    { length: Math.ceil(view.span / step) + 1 },
    (_, n) => (first + n) * step,
  );
  const times = starts.map((at) =>
    Math.min(Math.round((at + step / 2) / grid) * grid, take.seconds - 0.05),
  );
  stillsAt(picture && `/api/pictures/${picture}`, times).forEach((still, index) => {
    if (still) pen.drawImage(still, view.x(starts[index]), strip.top, width + 0.5, strip.height);
  });
  const shown = take.cuts.slice(countUpTo(take.cuts, view.start), countUpTo(take.cuts, view.end));
  // A crowd of cuts would hide the picture, so they are then only ticks.
  const crowded = shown.length > view.width / 20;
  for (const cut of shown) fill({ ...strip, height: crowded ? 5 : strip.height }, cut, cut, TEXT);
}

/** @param {Take} take */
function drawSpeech(take) {
  const { top, height } = lane("speech-lane");
  const inside = { top: top + 5, height: height - 10 };
  for (const [start, end] of take.speech) {
    fill(inside, start, end, "#27586a");
    label(inside, start, end, "speech", "#c4ecf8");
  }
}

/** @param {Take} take */
function drawPlayedScenes(take) {
  const row = lane("scene-lane");
  for (const { start, end, words } of take.played) {
    fill(row, start, start, LINE);
    label(row, start, end, words, "#868c99");
  }
}

/** @param {Take} take */
function drawBars({ barEdges: edges, chords, firstBar }) {
  const [row, all] = [lane("bar-lane"), lane("bar-lanes")];
  const barPixels = view.x(edges.at(-1) ?? 0) / chords.length - view.x(edges[0]) / chords.length;
  const [lineEvery, numberEvery] = [LINE_PIXELS, NUMBER_PIXELS].map(
    (pixels) => 2 ** Math.max(Math.ceil(Math.log2(pixels / barPixels)), 0),
  );
  const last = Math.min(countUpTo(edges, view.end), chords.length);
  for (let bar = Math.max(countUpTo(edges, view.start) - 1, 0); bar < last; bar++) {
    const number = String(firstBar + bar);
    if (bar % lineEvery === 0)
      fill(all, edges[bar], edges[bar], bar % (4 * lineEvery) ? "#ffffff0d" : "#ffffff24");
    if (bar % numberEvery) continue;
    label(row, edges[bar], edges[Math.min(bar + numberEvery, chords.length)], number, QUIET);
    label(row, edges[bar], edges[bar + 1], chords[bar], TEXT, pen.measureText(number).width + 5);
  }
}

/** @type {WeakMap<Part, [number, number]>} */
const ranges = new WeakMap();

/**
 * @param {Part} part
 * @param {Lane} row
 * @param {boolean} heard
 */
function drawNotes(part, { top, height }, heard) {
  const { onsets, ends, pitches } = part;
  const [lowest, highest] =
    ranges.get(part) ??
    pitches.reduce(([low, high], pitch) => [Math.min(low, pitch), Math.max(high, pitch)], [127, 0]);
  ranges.set(part, [lowest, highest]);
  const thick = 2;
  const step = Math.min((height - 6 - thick) / Math.max(highest - lowest, 1), thick);
  const bottom = top + height / 2 + (step * (highest - lowest) - thick) / 2;
  // On a long take most notes would be drawn over others.
  const reached = new Float64Array(128).fill(-Infinity);
  pen.fillStyle = colourOf(part.name);
  pen.globalAlpha = heard ? 0.95 : 0.2;
  const last = countUpTo(onsets, view.end);
  for (let note = countUpTo(onsets, view.start - LONGEST_NOTE_SECONDS); note < last; note++) {
    const [left, right] = [view.x(onsets[note]), view.x(ends[note])];
    if (right < 0 || right < reached[pitches[note]]) continue;
    const width = Math.max(right - left - 0.5, 1);
    pen.fillRect(left, bottom - step * (pitches[note] - lowest), width, thick);
    reached[pitches[note]] = left + width;
  }
  pen.globalAlpha = 1;
}

/** @param {Take} take */
function drawParts(take) {
  const { top, height } = lane("part-lanes");
  const each = height / take.parts.length;
  const gains = gainsOf(take);
  const rows = new Map(
    take.parts.map(({ name }, index) => [name, { top: top + index * each, height: each }]),
  );
  /** @param {string[]} parts With none, all of them. */
  const lanesOf = (parts) =>
    parts.length ? parts.flatMap((name) => rows.get(name) ?? []) : [lane("bar-lanes")];

  for (const { start, end, parts } of take.locks) {
    for (const row of lanesOf(parts)) {
      fill(row, start, end, "#6fa8ff26");
      fill({ top: row.top, height: 2 }, start, end, "#6fa8ff");
    }
  }
  [...rows.values()].forEach((row, index) => drawNotes(take.parts[index], row, gains[index] > 0));
  for (const { start, end, parts } of take.locks) {
    if (start < view.end && end > view.start)
      drawPadlock(Math.min(view.x(end), view.width) - 7, lanesOf(parts)[0]);
  }
  const all = lane("bar-lanes");
  for (const { seconds } of take.hits) fill(all, seconds, seconds, "#f5b54466");
  if (selection.now?.kind !== "bars") return;
  const [start, end] = [take.barEdges[selection.now.first], take.barEdges[selection.now.last + 1]];
  for (const row of lanesOf(selection.now.parts)) {
    fill(row, start, end, "#f5b5442b");
    for (const edge of [start, end]) fill(row, edge, edge, ACCENT);
  }
}

/**
 * @param {number} x
 * @param {Lane | undefined} row
 */
function drawPadlock(x, row) {
  if (!row) return;
  pen.fillStyle = pen.strokeStyle = "#cfe1ff";
  pen.lineWidth = 1.5;
  pen.fillRect(x - 4, row.top + 10, 8, 6);
  pen.beginPath();
  pen.roundRect(x - 2.5, row.top + 6, 5, 8, 2.5);
  pen.stroke();
}

export function draw() {
  const { take } = session;
  const { clientWidth, clientHeight } = byId("lanes");
  [canvas.width, canvas.height] = [clientWidth, clientHeight].map((side) =>
    Math.round(side * devicePixelRatio),
  );
  if (!take || !clientWidth) return;
  pen.scale(devicePixelRatio, devicePixelRatio);
  Object.assign(pen, { font: FONT, textBaseline: "middle" });
  drawRuler();
  for (const layer of [drawPicture, drawSpeech, drawPlayedScenes, drawBars, drawParts]) layer(take);
  const locks = take.locks.map(
    ({ start, end }) => `locked from ${clockText(start)} to ${clockText(end)}`,
  );
  canvas.ariaLabel = [
    `Timeline of ${take.chords.length} bars, ${take.cuts.length} cuts and ${take.speech.length} stretches of speech`,
    ...locks,
  ].join(", ");
}
