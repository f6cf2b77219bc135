// The keyboard. One table gives each key its action, and its line in the list of keys.

import { showExport } from "./exporting.js";
import { compare, redo, stepThrough, toggleStar, undo } from "./history.js";
import { chooseApproach } from "./ideas.js";
import { player } from "./playback.js";
import { session } from "./session.js";
import { addHit, addScene, removeSelected, stepToMark } from "./timeline/marks.js";
import { extendBars, selectBars, toggleLock, rewrite } from "./timeline/bars.js";
import { selection } from "./timeline/selection.js";
import { unfold, zoom } from "./timeline/timeline.js";

const SKIP_SECONDS = 5;

/** @param {number} frames */
const step = (frames) => player.step(frames, session.take?.frameRate ?? 1);
/** @param {() => void} action */
const onTimeline = (action) => () => {
  unfold(true);
  action();
};
const showKeys = () => byId("keys-dialog", HTMLDialogElement).showModal();

/** @type {[string, Record<string, () => void>][]} */
const KEYS = [
  ["Play or pause", { Space: () => player.toggle() }],
  [
    "Five seconds",
    {
      "←": () => player.seek(player.time - SKIP_SECONDS),
      "→": () => player.seek(player.time + SKIP_SECONDS),
    },
  ],
  ["One frame", { ",": () => step(-1), ".": () => step(1) }],
  ["Last or next cut, hit or scene", { "[": () => stepToMark(-1), "]": () => stepToMark(1) }],
  ["The start", { Home: () => player.seek(0) }],
  [
    "Choose an approach",
    { 1: () => chooseApproach(0), 2: () => chooseApproach(1), 3: () => chooseApproach(2) },
  ],
  ["Describe the music", { D: () => byId("prompt").focus() }],
  ["New take", { N: () => byId("new-take").click() }],
  ["Later or earlier take", { "↑": () => stepThrough(-1), "↓": () => stepThrough(1) }],
  ["A/B with the last take heard", { A: compare }],
  ["Star the take", { F: () => toggleStar() }],
  ["Undo", { "Ctrl+Z": undo }],
  ["Redo", { "Ctrl+Shift+Z": redo, "Ctrl+Y": redo }],
  ["Show or hide the timeline", { T: () => unfold() }],
  ["Fit it all, zoom out or in", { 0: () => zoom(0), "-": () => zoom(0.5), "+": () => zoom(2) }],
  ["Select bars from the playhead", { B: onTimeline(selectBars) }],
  [
    "Select fewer or more bars",
    { "Shift+←": () => extendBars(-1), "Shift+→": () => extendBars(1) },
  ],
  ["Rewrite the selected bars", { R: rewrite }],
  ["Lock or unlock them", { L: toggleLock }],
  ["Add a hit at the playhead", { H: onTimeline(addHit) }],
  ["Add a scene at the playhead", { S: onTimeline(addScene) }],
  ["Remove the selected hit or scene", { Delete: removeSelected }],
  ["Select nothing, or leave a box", { Esc: () => selection.set(null) }],
  ["Export", { E: showExport }],
  ["This list", { "?": showKeys }],
];
/** @type {Record<string, string | undefined>} */
const NAMES = {
  " ": "Space",
  ArrowLeft: "←",
  ArrowRight: "→",
  ArrowUp: "↑",
  ArrowDown: "↓",
  Escape: "Esc",
  Backspace: "Delete",
  "=": "+",
};
const actions = new Map(KEYS.flatMap(([, keys]) => Object.entries(keys)));

/** @param {KeyboardEvent} event */
function nameOf({ key, metaKey, ctrlKey, altKey, shiftKey }) {
  const name = NAMES[key] ?? (key.length === 1 ? key.toUpperCase() : key);
  // AltGr, which many keyboards need for brackets, arrives as Ctrl and Alt together.
  const control = metaKey || (ctrlKey && !altKey);
  const shifted = shiftKey && (control || key.startsWith("Arrow"));
  const alt = altKey && key.startsWith("Arrow");
  return `${alt ? "Alt+" : ""}${control ? "Ctrl+" : ""}${shifted ? "Shift+" : ""}${name}`;
}

/**
 * @param {HTMLElement} target
 * @param {string} name
 */
function belongsTo(target, name) {
  if (document.querySelector("dialog[open]")) return true;
  if (name === "Esc") return false;
  if (target.matches("textarea, select, input:not([type=range], [type=checkbox])")) return true;
  if (name === "Space") return target.matches("button, summary, [type=checkbox]");
  return /[←→↑↓]|Home/.test(name) && target.matches("pre, [type=range]:not(#position)");
}

addEventListener("keydown", (event) => {
  const [name, target] = [nameOf(event), /** @type {HTMLElement} */ (event.target)];
  const action = actions.get(name);
  if (!action || belongsTo(target, name) || !(session.take || name === "?")) return;
  event.preventDefault();
  if (name === "Esc") target.blur();
  // A key that is held down goes on moving, but does not go on making takes.
  if (!event.repeat || /[←→↑↓,.+[\]-]$/.test(name)) action();
});
// After a click, Space should play, and not press the same control again. This comes before the
// control's own action, since a dialog gives the focus back to whatever had it.
/** @param {MouseEvent} event */
function leaveControl({ target, detail }) {
  const control = /** @type {HTMLElement} */ (target).closest("button, summary, [type=range]");
  if (detail && control instanceof HTMLElement) control.blur();
}
addEventListener("click", leaveControl, { capture: true });

for (const [purpose, keys] of KEYS) {
  const caps = Object.keys(keys).flatMap((key) => [make("kbd", {}, key), " "]);
  byId("key-list").append(make("div", {}, make("dt", {}, ...caps), make("dd", {}, purpose)));
}
byId("show-keys").onclick = showKeys;
