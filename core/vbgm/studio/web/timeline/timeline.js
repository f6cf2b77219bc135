// The timeline as a whole: unfolding it, scrolling, zooming and the playhead.

import { levels } from "../levels.js";
import { player, timeListeners } from "../playback.js";
import { session } from "../session.js";
import { draw } from "./drawing.js";
import { showMarks } from "./marks.js";
import { onDrag, selection } from "./selection.js";
import { thumbnails } from "./stills.js";
import { view } from "./view.js";

// A wheel's step, or a pinch, of this many pixels doubles the zoom.
const ZOOM_PIXELS = 200;
// When the playhead leaves the view, it comes back in at this share of the width.
const PAGE_MARGIN = 0.05;

const [panel, lanes, scrollbar] = ["timeline", "lanes", "scrollbar"].map((id) => byId(id));
let [frame, lastSeconds] = [0, 0];

/** @param {boolean} open */
export function unfold(open = Boolean(panel.hidden)) {
  panel.hidden = !open;
  byId("unfold").ariaExpanded = sessionStorage.unfolded = String(open);
  resize();
}

/** @param {number} factor */
export function zoom(factor) {
  const inView = player.time >= view.start && player.time <= view.end;
  view.zoom(factor, inView ? player.time : view.start + view.span / 2);
}

function resize() {
  byId("part-lanes").style.setProperty("--parts", String(session.take?.parts.length ?? 0));
  if (session.take && !panel.hidden) view.resize(session.take.seconds, lanes.clientWidth);
}

function redraw() {
  cancelAnimationFrame(frame);
  frame = requestAnimationFrame(() => {
    draw();
    showMarks();
  });
}

function showPlayhead() {
  byId("playhead").style.translate = `${view.x(player.time)}px`;
}

/** @param {number} seconds */
function follow(seconds) {
  /** @param {number} at */
  const inView = (at) => at >= view.start && at <= view.end;
  // Somebody who has scrolled away from the playhead is left there, until they move it.
  const jumped = Math.abs(seconds - lastSeconds) > 1;
  if (!inView(seconds) && (jumped || inView(lastSeconds)))
    view.show(seconds - PAGE_MARGIN * view.span);
  lastSeconds = seconds;
  showPlayhead();
}

view.addEventListener("change", () => {
  const width = (view.width * view.seconds) / view.span;
  byId("scroll-length").style.width = `${Math.floor(width)}px`;
  scrollbar.style.width = `${view.width}px`;
  scrollbar.scrollLeft = (width * view.start) / view.seconds;
  showPlayhead();
  redraw();
});
scrollbar.onscroll = () => {
  const start = view.secondsIn(scrollbar.scrollLeft);
  if (Math.abs(view.x(start)) > 1) view.show(start);
};
lanes.addEventListener(
  "wheel",
  (event) => {
    const tracks = byId("tracks");
    const sideways = event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY);
    const zooming = event.ctrlKey || event.metaKey || event.altKey;
    if (!zooming && !sideways && tracks.scrollHeight > tracks.clientHeight) return;
    event.preventDefault();
    if (zooming) view.zoom(2 ** (-event.deltaY / ZOOM_PIXELS), view.timeAt(event));
    else view.show(view.start + view.secondsIn(event.deltaX + event.deltaY));
  },
  { passive: false },
);
for (const id of ["ruler-lane", "stills-lane", "speech-lane"]) {
  onDrag(byId(id), (pressed) => {
    player.seek(pressed);
    return { move: (seconds) => player.seek(seconds) };
  });
}
for (const source of [selection, levels, thumbnails]) source.addEventListener("change", redraw);
session.on(["take"], resize);
session.on(["state"], redraw);
timeListeners.push(follow);
new ResizeObserver(resize).observe(lanes);
byId("unfold").onclick = () => unfold();
byId("zoom-in").onclick = () => zoom(2);
byId("zoom-out").onclick = () => zoom(0.5);
byId("zoom-fit").onclick = () => zoom(0);
unfold(sessionStorage.unfolded === "true");
