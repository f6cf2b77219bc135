// Scenes and hits: their rows on the timeline, dragging them, and their forms.

/** @import { Hit, Scene, Take } from "../types.js" */
/** @import { HitEdit, SceneEdit } from "./selection.js" */
import { tell } from "../messages.js";
import { player } from "../playback.js";
import { session, setup } from "../session.js";
import { capitalised, countUpTo, onSubmit, setText, showList } from "../widgets.js";
import { onDrag, selection } from "./selection.js";
import { view } from "./view.js";

// Within this, a time jumps to a cut, and a press on a scene takes hold of its end.
const NEAR_PIXELS = 7;
const SHORTEST_SCENE_SECONDS = 0.5;
const USUAL_SCENE_SECONDS = 10;
// The fields that tell one scene or hit from another.
const TIMES = ["start", "end", "seconds"];
const WORDS = ["words", "kind", "name"];

const [startBox, endBox, wordsBox, timeBox, nameBox] = [
  "scene-start",
  "scene-end",
  "scene-words",
  "hit-time",
  "hit-name",
].map((id) => byId(id, HTMLInputElement));
const kindBox = byId("hit-kind", HTMLSelectElement);
/** @type {WeakMap<EventTarget, Scene | null>} */
const sceneOf = new WeakMap();
/** @type {WeakMap<EventTarget, Hit | null>} */
const hitOf = new WeakMap();

/** @type {WeakSet<Scene | Hit>} Those that are on their way into a take, and can be moved again. */
const sent = new WeakSet();

const take = () => /** @type {Take} */ (session.take);
/** @param {Scene | Hit | null | undefined} mark */
const keyOf = (mark, fields = [...TIMES, ...WORDS]) => JSON.stringify(mark, fields);
/** @param {Scene} scene One with no end of its own lasts to the end of any picture. */
const endOf = (scene) => Math.min(scene.end, take().seconds);

/**
 * The nearest cut if one is close, and otherwise the nearest frame.
 *
 * @param {number} seconds
 * @param {{ altKey: boolean }} [event] With Alt, cuts do not attract.
 */
function snapped(seconds, event) {
  const { cuts, frameRate } = take();
  const after = countUpTo(cuts, seconds);
  const [cut] = cuts
    .slice(Math.max(after - 1, 0), after + 1)
    .sort((a, b) => Math.abs(a - seconds) - Math.abs(b - seconds));
  const near = event && !event.altKey && Math.abs(cut - seconds) <= view.secondsIn(NEAR_PIXELS);
  return near ? cut : clamp(Math.round(seconds * frameRate) / frameRate, 0, take().seconds);
}

/**
 * @param {SceneEdit | HitEdit} edit
 * @param {boolean} [remove]
 */
async function commit(edit, remove = false) {
  if (remove ? !edit.was : keyOf(edit.was) === keyOf(edit.now))
    return remove && selection.set(null);
  const moved = edit.was && keyOf(edit.was, WORDS) === keyOf(edit.now, WORDS);
  const verb = remove ? "Remove" : moved ? "Move" : edit.was ? "Change" : "Add";
  const what =
    edit.kind === "scene"
      ? `scene “${edit.now.words}”, ${clockText(edit.now.start)} to ${clockText(endOf(edit.now))}`
      : `${edit.now.kind} hit at ${clockText(edit.now.seconds)}`;
  const asked = {
    title: `${verb} ${what}`,
    [edit.kind]: { was: edit.was, now: remove ? null : edit.now },
  };
  sent.add(edit.now);
  showMarks();
  const made = await session.change(asked);
  sent.delete(edit.now);
  if (selection.now !== edit) return;
  if (!made) return edit.kind === "hit" && selection.set(null);
  if (remove) return selection.set(null);
  if (edit.kind === "hit")
    return selectHit(take().hits.find((hit) => keyOf(hit) === keyOf(edit.now)));
  wordsBox.blur();
  selectScene(
    take().scenes.findLast(({ start, end }) => start === edit.now.start && end === edit.now.end),
  );
}

/** @param {Scene | undefined} scene */
const selectScene = (scene) =>
  selection.set(scene ? { kind: "scene", was: scene, now: scene } : null);
/** @param {Hit | undefined} hit */
const selectHit = (hit) => selection.set(hit ? { kind: "hit", was: hit, now: hit } : null);

function selectedMark() {
  return selection.now?.kind === "bars" ? null : selection.now;
}

function commitSelected() {
  const edit = selectedMark();
  if (edit) commit(edit);
}

export function removeSelected() {
  const edit = selectedMark();
  if (edit) commit(edit, true);
}

export function addHit() {
  const now = { seconds: snapped(player.time), kind: "accent", name: "" };
  selection.set({ kind: "hit", was: null, now });
  commitSelected();
}

export function addScene() {
  const start = Math.min(snapped(player.time), take().seconds - SHORTEST_SCENE_SECONDS);
  const end = snapped(start + USUAL_SCENE_SECONDS);
  selection.set({ kind: "scene", was: null, now: { start, end, words: "" } });
  wordsBox.focus();
}

/** @param {1 | -1} direction */
export function stepToMark(direction) {
  const { cuts, hits, scenes } = take();
  const times = [
    ...cuts,
    ...hits.map(({ seconds }) => seconds),
    ...scenes.map(({ start }) => start),
  ];
  // While it plays, the one that has only just gone by is passed over.
  const margin = direction < 0 && player.playing ? 1 : 0.01;
  const beyond = times.filter((seconds) => direction * (seconds - player.time) > margin);
  player.seek(direction > 0 ? Math.min(take().seconds, ...beyond) : Math.max(0, ...beyond));
}

onDrag(byId("scene-lane"), (pressed, press) => {
  const was = (press.target && sceneOf.get(press.target)) ?? null;
  if (was) selectScene(was);
  const reach = was ? Math.min(view.secondsIn(NEAR_PIXELS), (endOf(was) - was.start) / 3) : 0;
  // The end that stays still, unless the whole scene is moving.
  let fixed = was ? null : snapped(pressed, press);
  if (was && pressed < was.start + reach) fixed = was.end;
  if (was && pressed > endOf(was) - reach) fixed = was.start;
  return {
    move(seconds, event) {
      let ends = [fixed ?? 0, snapped(seconds, event)];
      if (was && fixed === null) {
        const length = endOf(was) - was.start;
        const start = snapped(
          Math.min(was.start + seconds - pressed, take().seconds - length),
          event,
        );
        ends = [start, start + length];
      }
      const start = Math.min(...ends);
      const end = Math.max(...ends, start + SHORTEST_SCENE_SECONDS);
      selection.set({ kind: "scene", was, now: { start, end, words: was?.words ?? "" } });
    },
    end(dragged) {
      if (was) return dragged && commitSelected();
      if (!dragged) return selection.set(null);
      wordsBox.focus();
    },
  };
});

onDrag(byId("hit-lane"), (pressed, press) => {
  const was = (press.target && hitOf.get(press.target)) ?? null;
  /** @type {(seconds: number, event: PointerEvent) => void} */
  const move = (seconds, event) => {
    const at = snapped(seconds + (was ? was.seconds - pressed : 0), event);
    selection.set({ kind: "hit", was, now: { kind: "accent", name: "", ...was, seconds: at } });
    if (!player.playing) player.seek(at);
  };
  if (was) selectHit(was);
  else move(pressed, press);
  return { move, end: commitSelected };
});

/**
 * The take's marks that are in view, with the selected one as it is being changed.
 *
 * @template {Scene | Hit} Mark
 * @param {Mark[]} marks
 * @param {{ was: Mark | null, now: Mark } | null} edit
 * @param {(mark: Mark) => boolean} inView
 */
function toShow(marks, edit, inView) {
  const own = edit && keyOf(edit.was);
  const rows = marks
    .filter(inView)
    .map((was) => ({ key: keyOf(was), was, now: was, chosen: false }));
  const changed = rows.map((row) =>
    edit && row.key === own ? { ...row, now: edit.now, chosen: true } : row,
  );
  const added = edit && !changed.some(({ chosen }) => chosen);
  return added ? [...changed, { key: "new", was: edit.was, now: edit.now, chosen: true }] : changed;
}

export function showMarks() {
  const { now: edit } = selection;
  const { scenes = [], hits = [] } = session.take ?? {};
  showList(
    byId("scene-lane"),
    toShow(
      scenes,
      edit?.kind === "scene" ? edit : null,
      (s) => s.end > view.start && s.start < view.end,
    ),
    ({ key }) => key,
    () => {
      const element = make("button", { type: "button", className: "scene" });
      element.onclick = (event) =>
        event.detail || (selectScene(sceneOf.get(element) ?? undefined), wordsBox.focus());
      return {
        element,
        update({ was, now, chosen }) {
          sceneOf.set(element, sent.has(now) ? now : was);
          const [left, right] = [
            Math.max(view.x(now.start), -9),
            Math.min(view.x(endOf(now)), view.width + 9),
          ];
          Object.assign(element.style, { left: `${left}px`, width: `${right - left}px` });
          setText(element, now.words || "New scene");
          element.ariaLabel =
            element.title = `Scene ${now.words}, ${clockText(now.start)} to ${clockText(endOf(now))}`;
          element.ariaPressed = String(chosen);
        },
      };
    },
  );
  showList(
    byId("hit-lane"),
    toShow(
      hits,
      edit?.kind === "hit" ? edit : null,
      (h) => h.seconds >= view.start && h.seconds <= view.end,
    ),
    ({ key }) => key,
    () => {
      const element = make("button", { type: "button", className: "hit" });
      element.onclick = (event) =>
        event.detail || (selectHit(hitOf.get(element) ?? undefined), timeBox.focus());
      return {
        element,
        update({ was, now, chosen }) {
          hitOf.set(element, sent.has(now) ? now : was);
          const problem = now.problem ? `, not met: ${now.problem}` : "";
          element.style.left = `${view.x(now.seconds)}px`;
          element.dataset.label = now.name || (now.kind === "accent" ? "" : now.kind);
          element.ariaLabel =
            element.title = `${capitalised(now.kind)} hit ${now.name} at ${clockText(now.seconds)}${problem}`;
          element.ariaPressed = String(chosen);
          element.classList.toggle("missed", Boolean(problem));
        },
      };
    },
  );
}

function showForm() {
  const edit = selectedMark();
  if (edit?.kind === "scene") {
    [startBox.value, endBox.value] = [edit.now.start, endOf(edit.now)].map(clockText);
    wordsBox.value = edit.now.words;
  } else if (edit) {
    [timeBox.value, kindBox.value, nameBox.value] = [
      clockText(edit.now.seconds),
      edit.now.kind,
      edit.now.name,
    ];
    setText(byId("hit-problem"), edit.now.problem ? `Not met: ${edit.now.problem}` : "");
  }
}

/**
 * A typed time. One that was not touched stays exact, though the box shows only hundredths.
 *
 * @param {HTMLInputElement} box
 * @param {number} was
 */
function timeIn(box, was) {
  if (box.value === clockText(Math.min(was, take().seconds))) return was;
  const text = box.value.trim().replace(",", ".");
  if (/^(\d+:){0,2}\d*\.?\d+$/.test(text)) {
    return snapped(text.split(":").reduce((seconds, field) => 60 * seconds + Number(field), 0));
  }
  tell(`Time ${box.value}`, "Type seconds, or minutes and seconds, such as 1:05.25", true);
  return NaN;
}

onSubmit(byId("scene-tool"), () => {
  const edit = selectedMark();
  if (edit?.kind !== "scene") return;
  const [start, end] = [timeIn(startBox, edit.now.start), timeIn(endBox, edit.now.end)];
  if (Number.isNaN(start + end)) return;
  selection.set({ ...edit, now: { start, end, words: wordsBox.value.trim() } });
  commitSelected();
});
onSubmit(byId("hit-tool"), () => {
  const edit = selectedMark();
  const seconds = edit?.kind === "hit" ? timeIn(timeBox, edit.now.seconds) : NaN;
  if (edit?.kind !== "hit" || Number.isNaN(seconds)) return;
  selection.set({ ...edit, now: { seconds, kind: kindBox.value, name: nameBox.value.trim() } });
  commitSelected();
});
kindBox.append(...setup.hitKinds.map((kind) => new Option(capitalised(kind), kind)));
kindBox.onchange = () => byId("hit-tool", HTMLFormElement).requestSubmit();
const moods = setup.options.find(({ name }) => name === "mood")?.choices ?? [];
byId("scene-ideas").append(
  ...[...moods, "build", "silent", "no drums"].map((words) => new Option(words)),
);
byId("remove-scene").onclick = byId("remove-hit").onclick = removeSelected;
byId("add-scene").onclick = addScene;
byId("add-hit").onclick = addHit;
selection.addEventListener("change", showForm);
// After an undo, the selected mark may not be in the take.
session.on(["take"], () => {
  const edit = selectedMark();
  const marks = [...(session.take?.scenes ?? []), ...(session.take?.hits ?? [])];
  const settled = edit && edit.was === edit.now;
  if (settled && !marks.some((mark) => keyOf(mark) === keyOf(edit.was))) selection.set(null);
});
