// Selected bars: rewriting them, locking them, and giving them chords or words.

/** @import { Take, Value } from "../types.js" */
/** @import { Bars } from "./selection.js" */
import { player } from "../playback.js";
import { session } from "../session.js";
import { capitalised, countUpTo, onSubmit, setText } from "../widgets.js";
import { onDrag, selection } from "./selection.js";

// A phrase.
const USUAL_BARS = 4;

const [firstBox, lastBox] = ["first-bar", "last-bar"].map((id) => byId(id, HTMLInputElement));
const partsBox = byId("bar-parts", HTMLSelectElement);
const loopButton = byId("loop-bars");

/**
 * @param {Take} take
 * @param {number} seconds
 */
const barAt = (take, seconds) => countUpTo(take.barEdges, seconds + 0.002) - 1;

/** @returns {[Take, Bars] | []} */
function selected() {
  return session.take && selection.now?.kind === "bars" ? [session.take, selection.now] : [];
}

/**
 * @param {number} one
 * @param {number} other
 * @param {string[]} parts
 */
function select(one, other, parts) {
  const { take } = session;
  if (!take) return;
  const [first, last] = [Math.min(one, other), Math.max(one, other)].map((bar) =>
    clamp(bar || 0, 0, take.chords.length - 1),
  );
  const playing = parts.filter((part) => take.parts.some(({ name }) => name === part));
  const all = playing.length === take.parts.length;
  selection.set({ kind: "bars", first, last, parts: all ? [] : playing });
}

export function selectBars() {
  const bar = session.take ? barAt(session.take, player.time) : 0;
  select(bar, Math.max(bar, 0) + USUAL_BARS - 1, []);
}

/** @param {number} bars */
export function extendBars(bars) {
  const [, own] = selected();
  if (own) select(own.first, Math.max(own.last + bars, own.first), own.parts);
}

/**
 * @param {string} option The one that takes the bars.
 * @param {(bars: string) => string} title
 * @param {Record<string, Value>} [more] What they are given. That is for all the parts.
 */
async function change(option, title, more) {
  const [take, own] = selected();
  if (!take || !own) return false;
  const numbers = [...new Set([own.first, own.last])].map((bar) => bar + take.firstBar);
  const parts = more ? [] : own.parts;
  const named = `bar${numbers.length > 1 ? "s" : ""} ${numbers.join("–")}`;
  const options = { [option]: numbers.join("-"), ...(parts.length ? { parts } : {}), ...more };
  const words = parts.length ? `${named} (${parts.join(", ")})` : named;
  const made = await session.change({ title: capitalised(title(words)), options });
  if (made && option === "bars") {
    player.seek(session.take?.barEdges[own.first] ?? 0);
    player.play();
  }
  return made;
}

export const rewrite = () => change("bars", (bars) => `Rewrite ${bars}`);

export function toggleLock() {
  const verb = isLocked() ? "unlock" : "lock";
  change(verb, (bars) => `${verb} ${bars}`);
}

/** Whether a lock is on any of the selection. */
function isLocked() {
  const [take, own] = selected();
  if (!take || !own) return false;
  const [start, end] = [take.barEdges[own.first] + 0.05, take.barEdges[own.last + 1] - 0.05];
  return take.locks.some(
    (lock) =>
      lock.start < end &&
      lock.end > start &&
      (!lock.parts.length || !own.parts.length || own.parts.some((p) => lock.parts.includes(p))),
  );
}

function show() {
  const [take, own] = selected();
  if (!own) loopButton.ariaPressed = "false";
  player.loop = null;
  if (!take || !own) return;
  if (loopButton.ariaPressed === "true") {
    player.loop = { start: take.barEdges[own.first], end: take.barEdges[own.last + 1] };
  }
  for (const box of [firstBox, lastBox]) {
    box.value = String(take.firstBar + (box === firstBox ? own.first : own.last));
    [box.min, box.max] = [take.firstBar, take.firstBar + take.chords.length - 1].map(String);
  }
  const several = own.parts.length > 1 ? [new Option(own.parts.join(", "), own.parts.join())] : [];
  const each = take.parts.map(({ name, title }) => new Option(title, name));
  partsBox.replaceChildren(new Option("All parts", ""), ...several, ...each);
  partsBox.value = own.parts.join();
  setText(byId("lock-bars"), isLocked() ? "Unlock" : "Lock");
  const chords = take.chords.slice(own.first, own.last + 1).slice(0, USUAL_BARS);
  byId("bar-chords", HTMLInputElement).placeholder = `Chords: ${chords.join(" | ")}`;
}

/** @param {{ clientY: number }} event The index of the part that it is on; -1 above them. */
function rowAt({ clientY }) {
  const { top, height } = byId("part-lanes").getBoundingClientRect();
  const count = session.take?.parts.length ?? 0;
  return clamp(Math.floor(((clientY - top) / height) * count), -1, count - 1);
}

onDrag(byId("bar-lanes"), (pressed, press) => {
  const take = /** @type {Take} */ (session.take);
  /** @type {(seconds: number, event: PointerEvent) => void} */
  const move = (seconds, event) => {
    const rows = [rowAt(press), rowAt(event)];
    const parts = rows.includes(-1)
      ? []
      : take.parts.slice(Math.min(...rows), Math.max(...rows) + 1);
    select(
      barAt(take, pressed),
      barAt(take, seconds),
      parts.map(({ name }) => name),
    );
  };
  move(pressed, press);
  const end = () => player.playing || player.seek(take.barEdges[selected()[1]?.first ?? 0]);
  return { move, end };
});

for (const box of [firstBox, lastBox, partsBox]) {
  box.onchange = () => {
    const [first, last] = [firstBox, lastBox].map(
      (each) => each.valueAsNumber - (session.take?.firstBar ?? 1),
    );
    const parts = partsBox.value.split(",");
    // Whichever end was typed wins, so that the first can be set past the old last.
    if (box === lastBox) select(Math.min(first, last), last, parts);
    else select(first, Math.max(first, last), parts);
  };
}
for (const [id, option] of [
  ["bar-chords", "chords"],
  ["bar-words", "prompt"],
]) {
  const box = byId(id, HTMLInputElement);
  onSubmit(byId(`${id}-form`), async () => {
    const text = box.value.trim();
    if (!(await change("bars", (bars) => `${bars}: ${text}`, { [option]: text }))) return;
    box.value = "";
    box.blur();
  });
}
loopButton.onclick = () => {
  loopButton.ariaPressed = String(loopButton.ariaPressed !== "true");
  show();
  if (player.loop) player.play();
};
byId("select-bars").onclick = () => {
  selectBars();
  firstBox.focus();
};
byId("redo-bars").onclick = rewrite;
byId("lock-bars").onclick = toggleLock;
selection.addEventListener("change", show);
session.on(["take"], () => {
  const [, own] = selected();
  if (own) select(own.first, own.last, own.parts);
  else if (!session.take) selection.set(null);
});
