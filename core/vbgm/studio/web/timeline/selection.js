// What is selected on the timeline, and dragging on it.

/** @import { Hit, Scene } from "../types.js" */
import { view } from "./view.js";

// A press that moves less than this is a click.
const DRAG_PIXELS = 4;

/**
 * Bars are indices into the take's, and no parts means all. `was` is null for what is not yet made.
 *
 * @typedef {{ kind: "bars", first: number, last: number, parts: string[] }} Bars
 * @typedef {{ kind: "scene", was: Scene | null, now: Scene }} SceneEdit
 * @typedef {{ kind: "hit", was: Hit | null, now: Hit }} HitEdit
 */

/** Sends "change". */
class Selection extends EventTarget {
  /** @type {Bars | SceneEdit | HitEdit | null} */
  now = null;

  /** @param {Bars | SceneEdit | HitEdit | null} now */
  set(now) {
    this.now = now;
    for (const kind of ["bars", "scene", "hit"]) byId(`${kind}-tool`).hidden = now?.kind !== kind;
    byId("no-selection").hidden = Boolean(now);
    byId("deselect").hidden = !now;
    this.dispatchEvent(new Event("change"));
  }
}

export const selection = new Selection();
byId("deselect").onclick = () => selection.set(null);

/**
 * @typedef {object} Drag
 * @property {(seconds: number, event: PointerEvent) => void} move
 * @property {(dragged: boolean) => void} [end] Not called if the browser takes the drag away.
 */

/**
 * @param {HTMLElement} lane
 * @param {(seconds: number, event: PointerEvent) => Drag} begin
 */
export function onDrag(lane, begin) {
  lane.onpointerdown = (press) => {
    if (press.button) return;
    // The press would otherwise take the focus from a box that the drag opens.
    press.preventDefault();
    if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
    const drag = begin(view.timeAt(press), press);
    let dragged = false;
    lane.setPointerCapture(press.pointerId);
    lane.onpointermove = (event) => {
      const distance = Math.hypot(event.clientX - press.clientX, event.clientY - press.clientY);
      dragged ||= distance > DRAG_PIXELS;
      if (dragged) drag.move(view.timeAt(event), event);
    };
    lane.onpointerup = lane.onpointercancel = (event) => {
      lane.onpointermove = lane.onpointerup = lane.onpointercancel = null;
      if (event.type === "pointerup") drag.end?.(dragged);
      else selection.set(null);
    };
  };
}
