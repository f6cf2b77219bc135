// The page that names its takes: a lane for each, and the chosen one's summary and commands.

/**
 * A take, as content.py describes it. A mere sound file has none of the optional fields.
 *
 * @typedef {object} TakeFacts
 * @property {string} name
 * @property {string} headline
 * @property {string} summary
 * @property {number[]} outline
 * @property {number} [seconds]
 * @property {Record<string, Command[]>} [commands] By the name of the shell.
 * @property {number} [firstBar]
 * @property {number[]} [barEdges]
 * @property {Scene[]} [scenes]
 * @property {Hit[]} [hits]
 * @property {string} [stamp]
 * @property {boolean} [writtenOver] The page sets it, once the stamp has gone.
 */

/**
 * @typedef {TakeAudio & TakeFacts} Take
 * @typedef {{ start: number, end: number, name: string, detail: string, silent: boolean }} Scene
 * @typedef {{ seconds: number, name: string, cut: boolean, problem: string }} Hit
 * @typedef {CommonData & { title: string, takes: Take[] }} PageData
 */

// A press that moves less than this is a click, and not the start of a loop.
const DRAG_PIXELS = 6;
// Closer than this, a hit is the one that the playhead is on, and a bar is only touched by a loop.
const NEAR_SECONDS = 0.05;
const RULER_STEPS_SECONDS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600];
const RULER_LABEL_PIXELS = 70;

/** @param {number} seconds */
const percent = (seconds) => `${(100 * seconds) / data.seconds}%`;
const chosenTake = () => data.takes[player.chosen];
const sceneNames = [...new Set(data.takes.flatMap((take) => take.scenes ?? []).map((s) => s.name))];

/** @param {number[]} outline */
function waveform(outline) {
  const svg = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  const shape = document.createElementNS("http://www.w3.org/2000/svg", "path");
  /** @param {number} sign */
  const side = (sign) => outline.map((level, x) => `${x + 0.5},${sign * Math.max(level, 1)}`);
  svg.setAttribute("viewBox", `0 -105 ${outline.length} 210`);
  svg.setAttribute("preserveAspectRatio", "none");
  shape.setAttribute("d", `M${[...side(-1), ...side(1).reverse()].join("L")}Z`);
  svg.append(shape);
  return svg;
}

/** @param {Scene} scene */
function sceneBlock({ start, end, name, detail, silent }) {
  const block = make("div", { className: "scene", title: `${name}, ${detail}` }, name);
  block.classList.toggle("silent", silent);
  Object.assign(block.style, { left: percent(start), width: percent(end - start) });
  // The golden angle keeps any number of hues apart.
  block.style.setProperty("--hue", String(215 + 137.5 * sceneNames.indexOf(name)));
  return block;
}

/** @param {Hit} hit */
function hitMark({ seconds, name, cut, problem }) {
  const title = `${clockText(Math.max(seconds, 0))} ${name}${problem && `, not met: ${problem}`}`;
  const mark = make("i", { className: "mark", title }, cut ? "" : make("span", {}, name));
  mark.classList.toggle("cut", cut);
  mark.classList.toggle("missed", Boolean(problem));
  mark.classList.toggle("late", seconds > 0.85 * data.seconds);
  mark.style.left = percent(seconds);
  return mark;
}

/**
 * @param {Take} take
 * @param {number} index
 */
function takeRow(take, index) {
  const button = make(
    "button",
    { type: "button", title: take.name, onclick: () => player.choose(index) },
    make("kbd", {}, String(index + 1)),
    make("b", {}, take.name),
    make("small", {}, take.headline),
  );
  const lane = make("div", { className: "lane" }, waveform(take.outline));
  for (const scene of take.scenes ?? []) lane.append(sceneBlock(scene));
  for (const hit of take.hits ?? []) lane.append(hitMark(hit));
  lane.append(make("div", { className: "loop" }), make("div", { className: "playhead" }));
  listenForDrags(lane, index);
  return make("div", { className: "take" }, button, lane);
}

/**
 * @param {HTMLElement} lane
 * @param {number} index
 */
function listenForDrags(lane, index) {
  /** @param {PointerEvent} event */
  const timeAt = ({ clientX }) => {
    const box = lane.getBoundingClientRect();
    return clamp((clientX - box.left) / box.width, 0, 1) * data.seconds;
  };
  /** @type {PointerEvent | null} */
  let press = null;
  /** @param {PointerEvent} event */
  const dragged = (event) => press && Math.abs(event.clientX - press.clientX) > DRAG_PIXELS;
  lane.onpointerdown = (event) => {
    press = event.button ? null : event;
    lane.setPointerCapture(event.pointerId);
  };
  lane.onpointercancel = () => (press = null);
  lane.onpointermove = (event) => {
    if (press && dragged(event)) setLoop(timeAt(press), timeAt(event));
  };
  lane.onpointerup = (event) => {
    if (!press) return;
    const seconds = Math.min(timeAt(press), timeAt(event));
    const tapped = !dragged(event);
    press = null;
    // A tap on another take only switches to it, so that the same passage is compared.
    if (tapped && index !== player.chosen) return player.choose(index);
    const { loop } = player;
    if (tapped && loop && (seconds < loop.start || seconds > loop.end)) setLoop();
    player.choose(index);
    player.seek(seconds);
  };
}

function setLoop(from = 0, to = 0) {
  const [start, end] = [Math.min(from, to), Math.max(from, to)];
  player.loop = end - start > 2 * NEAR_SECONDS ? { start, end } : null;
  byId("lanes").style.setProperty("--loop-start", percent(start));
  byId("lanes").style.setProperty("--loop-length", percent(player.loop ? end - start : 0));
  byId("loop-clear").hidden = !player.loop;
  byId("loop-text").textContent = player.loop
    ? `Looping ${clockText(start)} to ${clockText(end)}`
    : "Drag across a take to loop it";
  showCommands();
}

/**
 * The first and last bars that a span touches, numbered as the summary numbers them.
 *
 * @param {Take} take
 * @param {number} start
 * @param {number} end
 */
function barsIn({ barEdges = [], firstBar = 1 }, start, end) {
  const first = barEdges.findIndex((_, bar) => barEdges[bar + 1] > start);
  const last = barEdges.slice(0, -1).findLastIndex((edge) => edge <= end);
  return first >= 0 && last >= first ? [firstBar + first, firstBar + last] : null;
}

function showTake() {
  const scroller = byId("scroller");
  const { name, headline, summary, writtenOver, offPicture, seconds = 0 } = chosenTake();
  byId("name").textContent = name;
  byId("headline").textContent = headline;
  byId("summary").textContent = summary;
  byId("written-over").hidden = !writtenOver;
  const note =
    offPicture && `This take lasts ${+seconds.toFixed(2)} s, so it is for another picture.`;
  byId("screen").dataset.note = note || "";
  [...byId("lanes").children].forEach((row, index) => {
    row.classList.toggle("written-over", Boolean(data.takes[index].writtenOver));
    const chosen = index === player.chosen;
    row.classList.toggle("chosen", chosen);
    row.children[0].ariaPressed = String(chosen);
    if (chosen && scroller.scrollHeight > scroller.clientHeight) {
      row.scrollIntoView({ block: "nearest" });
    }
  });
  showCommands();
}

// vbgm removes a take's stamp when it gives that name to another take.
function checkStamps() {
  for (const take of data.takes.filter(({ stamp }) => stamp)) {
    const onerror = () => {
      take.writtenOver = true;
      showTake();
    };
    make("img", { onerror, src: `${take.stamp}?${Date.now()}` });
  }
}

/** @param {number} seconds */
function showTime(seconds) {
  const [bar] = barsIn(chosenTake(), seconds, seconds) ?? [];
  const scene = chosenTake().scenes?.find(({ start, end }) => start <= seconds && seconds < end);
  const playing = scene && (scene.silent ? scene.name : `${scene.name} · ${scene.detail}`);
  byId("lanes").style.setProperty("--now", percent(seconds));
  byId("now").textContent = [bar && `Bar ${bar}`, playing].filter(Boolean).join(" · ");
}

function showRuler() {
  const labels = byId("ruler").clientWidth / RULER_LABEL_PIXELS;
  const step = RULER_STEPS_SECONDS.find((seconds) => data.seconds / seconds <= labels) ?? Infinity;
  byId("ruler").replaceChildren();
  for (let seconds = 0; seconds < data.seconds - step / 2; seconds += step) {
    const label = make("span", {}, clockText(seconds).slice(0, -3));
    label.style.left = percent(seconds);
    byId("ruler").append(label);
  }
}

const hitTimes = () => (chosenTake().hits ?? []).map((hit) => hit.seconds).sort((a, b) => a - b);
const loopKeys = {
  i: () => {
    const { loop, time } = player;
    setLoop(time, loop && loop.end > time ? loop.end : data.seconds);
  },
  o: () => {
    const { loop, time } = player;
    setLoop(loop && loop.start < time ? loop.start : 0, time);
  },
  x: () => setLoop(),
};
/** @type {Player} */
const player = startPlayer(data.takes, showTime, {
  ...loopKeys,
  // While it plays, the hit that has only just gone by is passed over.
  "[": () => {
    const before = player.time - (player.playing ? 1 : NEAR_SECONDS);
    player.seek(hitTimes().findLast((seconds) => seconds < before) ?? 0);
  },
  "]": () => player.seek(hitTimes().find((s) => s > player.time + NEAR_SECONDS) ?? player.time),
});
byId("loop-in").onclick = loopKeys.i;
byId("loop-out").onclick = loopKeys.o;
byId("loop-clear").onclick = loopKeys.x;
for (const [keys, purpose] of [
  ["[]", "Previous or next hit"],
  ["IOX", "Loop in, out, clear"],
]) {
  const caps = [...keys].flatMap((key) => [make("kbd", {}, key), " "]);
  byId("keys").lastElementChild?.append(make("dt", {}, ...caps), make("dd", {}, purpose));
}
document.title = byId("title").textContent = `Audition: ${data.title}`;
byId("lanes").append(...data.takes.map(takeRow));
new ResizeObserver(showRuler).observe(byId("ruler"));
player.addEventListener("choose", showTake);
player.choose(0);
addEventListener("focus", checkStamps);
checkStamps();
setLoop();
