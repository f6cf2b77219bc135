// The player's controls and keys, which both kinds of page share.

const SKIP_SECONDS = 5;

/**
 * What page.py writes for both kinds of page. Each kind adds to it, in its own `PageData`.
 *
 * @typedef {object} CommonData
 * @property {number} seconds
 * @property {number} frameRate
 * @property {{ source: string, hasSound: boolean, muted: boolean } | null} video
 */

/** @typedef {{ audio: string, mutedAudio?: string, offPicture?: boolean, ownGain?: number }} TakeAudio */

/** @type {PageData} */
const data = JSON.parse(byId("data").textContent);

/**
 * @param {TakeAudio[]} takes
 * @param {(seconds: number) => void} [draw] It is given the time whenever that changes.
 * @param {Record<string, () => void>} [moreKeys] Each further key's action.
 */
function startPlayer(takes, draw = () => {}, moreKeys = {}) {
  const picture = byId("picture", HTMLVideoElement);
  const position = byId("position", HTMLInputElement);
  const ownSound = byId("own-sound", HTMLInputElement);
  /** @param {string} source */
  const sound = (source) =>
    load(document.body.appendChild(make("audio", { preload: "auto" })), source);
  const sounds = takes.map(({ audio, mutedAudio, offPicture, ownGain }) => {
    const own = sound(audio);
    return { sound: own, mutedSound: mutedAudio ? sound(mutedAudio) : own, offPicture, ownGain };
  });
  const player = new Player(data.video && load(picture, data.video.source), sounds, data.seconds);

  picture.hidden = !data.video;
  picture.onclick = byId("play").onclick = () => player.toggle();
  position.max = String(data.seconds);
  position.oninput = () => player.seek(position.valueAsNumber);

  // It is on or off, like an export, so that whatever is heard can be put on the picture.
  byId("own-sound-label").hidden = !data.video?.hasSound;
  ownSound.checked = player.ownSound = !data.video?.muted;
  ownSound.onchange = () => player.setOwnSound(ownSound.checked);

  let frame = 0;
  const show = () => {
    const now = player.time;
    position.value = String(now);
    position.ariaValueText = byId("clock").textContent = clockText(now);
    draw(now);
    cancelAnimationFrame(frame);
    if (player.playing) frame = requestAnimationFrame(show);
  };
  player.addEventListener("choose", show);
  player.addEventListener("change", () => {
    byId("play").textContent = player.playing ? "Pause" : "Play";
    show();
  });

  /** @type {Record<string, () => void>} */
  const keys = {
    " ": () => player.toggle(),
    ArrowUp: () => player.choose((player.chosen + takes.length - 1) % takes.length),
    ArrowDown: () => player.choose((player.chosen + 1) % takes.length),
    ArrowLeft: () => player.seek(player.time - SKIP_SECONDS),
    ArrowRight: () => player.seek(player.time + SKIP_SECONDS),
    Home: () => player.seek(0),
    ",": () => player.step(-1, data.frameRate),
    ".": () => player.step(1, data.frameRate),
    m: () => data.video?.hasSound && ownSound.click(),
    ...Object.fromEntries(takes.slice(0, 9).map((_, n) => [n + 1, () => player.choose(n)])),
    ...moreKeys,
  };
  document.addEventListener("keydown", (event) => {
    const action = keys[event.key.length === 1 ? event.key.toLowerCase() : event.key];
    // AltGr, which many keyboards need for brackets, arrives as Ctrl and Alt together.
    const shortcut = event.metaKey || event.ctrlKey !== event.altKey;
    if (!action || shortcut || belongsToControl(event)) return;
    event.preventDefault();
    action();
  });
  // After a click, Space should play, and not press the same control again.
  document.addEventListener("click", ({ detail, target }) => {
    if (!detail || target instanceof HTMLSelectElement) return;
    setTimeout(
      () => document.activeElement instanceof HTMLElement && document.activeElement.blur(),
    );
  });
  return player;
}

/** @param {KeyboardEvent} event */
function belongsToControl({ target, key }) {
  if (!(target instanceof Element)) return false;
  if (key === " ") return target.matches("button, select, summary, [type=radio], [type=checkbox]");
  return /^(Arrow|Home)/.test(key) && target.matches("select, [type=radio]");
}
