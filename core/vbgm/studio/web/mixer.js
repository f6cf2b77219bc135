// The heads of the timeline's rows: a level, mute, solo and sound for each part.

/** @import { Part } from "./types.js" */
import { OWN_SOUND, gainsOf, levelOf, levels, moveLevel } from "./levels.js";
import { session, setup } from "./session.js";
import { colourOf } from "./timeline/colours.js";
import { capitalised, showList } from "./widgets.js";

// Below this a part is as good as muted, and the rest of the fader would be too cramped to use.
const LOWEST_DB = -36;
// A fader that is moved by the keys is kept once it has been still for this long.
const SETTLE_MILLISECONDS = 400;

/** @type {{ name: string, title: string, timer: number } | null} The move that is not yet kept. */
let settling = null;

function keepNow() {
  if (!settling) return;
  const { name, title, timer } = settling;
  clearTimeout(timer);
  settling = null;
  moveLevel(name, {}, title);
}

/** @param {number} db */
const decibels = (db) => `${db > 0 ? "+" : ""}${db} dB`.replace("-", "−");

/**
 * @param {string} name
 * @param {string} title
 * @param {Part} [part]
 */
function strip(name, title, part) {
  const fader = make("input", { type: "range", step: "0.5", ariaLabel: `${title} level` });
  const reading = make("output", { ariaHidden: "true" });
  fader.max = String(setup.levelLimits[1]);
  fader.title = "Double-click for 0 dB";
  fader.oninput = () => moveLevel(name, { gain_db: fader.valueAsNumber });
  /** @param {number} gain_db */
  const keep = (gain_db) => {
    if (settling?.name !== name) keepNow();
    clearTimeout(settling?.timer);
    moveLevel(name, { gain_db });
    const timer = setTimeout(keepNow, SETTLE_MILLISECONDS);
    settling = { name, title: `${title} at ${decibels(gain_db)}`, timer };
  };
  fader.onchange = () => keep(fader.valueAsNumber);
  fader.ondblclick = () => keep(0);

  /** @param {"mute" | "solo"} kind */
  const toggle = (kind) => {
    const label = `${capitalised(kind)} ${title.toLowerCase()}`;
    const button = make("button", { type: "button", className: kind, ariaLabel: label });
    button.title = label;
    button.textContent = label[0];
    button.onclick = () => {
      const on = button.ariaPressed !== "true";
      moveLevel(name, { [kind]: on }, on ? label : `Un${kind} ${title.toLowerCase()}`);
    };
    return button;
  };
  const [mute, solo] = [toggle("mute"), toggle("solo")];
  const sound = make("select", { ariaLabel: `${title} sound` });
  sound.append(...(part?.sounds ?? []).map((each) => new Option(soundTitle(each), each)));
  sound.onchange = async () => {
    const options = { sound: `${name}=${sound.value}` };
    await session.change({ title: `${title}: ${soundTitle(sound.value)}`, options });
    show();
  };

  const label = make("b", {}, title);
  const retry = make("button", { type: "button", className: "retry", hidden: true }, "↻");
  retry.title = retry.ariaLabel = "Try again to prepare the video’s sound";
  retry.onclick = () => session.ask("Prepare its sound", "pictures");
  const controls = part ? [sound, mute, solo] : [mute, retry];
  const element = make("div", { className: "row strip" }, label, ...controls, fader, reading);
  element.dataset.part = name;
  element.style.setProperty("--part", colourOf(name));

  const update = () => {
    const { take } = session;
    if (!take) return;
    const lane = take.parts.findIndex((each) => each.name === name);
    const level = levelOf(take, name);
    fader.min = String(Math.min(LOWEST_DB, level.gain_db));
    fader.value = String(level.gain_db);
    fader.ariaValueText = decibels(level.gain_db);
    reading.value = decibels(level.gain_db).replace(" dB", "");
    mute.ariaPressed = String(level.mute);
    solo.ariaPressed = String(level.solo);
    element.classList.toggle("silent", !gainsOf(take).at(lane));
    if (part && sound.dataset.take !== String(take.number)) sound.value = take.parts[lane].sound;
    sound.dataset.take = String(take.number);
    if (part) return;
    fader.disabled = mute.disabled = !take.ownSound || !session.mediaOf(take).hasSound;
    retry.hidden = !session.mediaOf(take).soundFailed;
    const state = retry.hidden ? "Its own sound" : "Its sound is not ready";
    label.textContent = fader.disabled ? "No sound of its own" : state;
  };
  return { element, update };
}

/** @param {string} name */
const soundTitle = (name) => capitalised(name.replaceAll("-", " "));

const own = strip(OWN_SOUND, "Video’s sound");
byId("own-head").replaceWith(own.element);

function show() {
  own.update();
  const parts = session.take?.parts ?? [];
  showList(
    byId("part-heads"),
    parts,
    ({ name }) => name,
    (part) => strip(part.name, part.title, part),
  );
}

session.on(["state", "take"], show);
session.on(["flush"], keepNow);
levels.addEventListener("change", show);
