// The player's controls and keys, which both kinds of page share.

const SKIP_SECONDS = 5;

const data = JSON.parse(byId("data").textContent);

// `draw` is given the time whenever it changes. `moreKeys` maps each further key to its action.
function startPlayer(takes, draw = () => {}, moreKeys = {}) {
  const picture = byId("picture", HTMLVideoElement);
  const position = byId("position", HTMLInputElement);
  const ownSound = byId("own-sound", HTMLInputElement);
  const sound = (source) => load(document.body.appendChild(make("audio", { preload: "auto" })), source);
  const sounds = takes.map(({ audio, mutedAudio, offPicture }) => {
    const own = sound(audio);
    return { sound: own, mutedSound: mutedAudio ? sound(mutedAudio) : own, offPicture };
  });
  const player = new Player(data.video && load(picture, data.video.source), sounds, data.seconds);

  picture.hidden = !data.video;
  picture.onclick = byId("play").onclick = () => player.toggle();
  position.max = data.seconds;
  position.oninput = () => player.seek(position.valueAsNumber);

  // It is on or off, like an export, so that whatever is heard can be put on the picture.
  ownSound.parentElement.hidden = !data.video?.hasSound;
  ownSound.checked = player.ownSound = !data.video?.muted;
  ownSound.onchange = () => player.setOwnSound(ownSound.checked);

  let frame;
  const show = () => {
    const now = player.time;
    position.value = now;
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

  const step = (frames) => {
    player.pause();
    player.seek((Math.floor(player.time * data.frameRate + 1e-3) + frames) / data.frameRate);
  };
  const keys = {
    " ": () => player.toggle(),
    ArrowUp: () => player.choose((player.chosen + takes.length - 1) % takes.length),
    ArrowDown: () => player.choose((player.chosen + 1) % takes.length),
    ArrowLeft: () => player.seek(player.time - SKIP_SECONDS),
    ArrowRight: () => player.seek(player.time + SKIP_SECONDS),
    Home: () => player.seek(0),
    ",": () => step(-1),
    ".": () => step(1),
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
  document.addEventListener("click", (event) => {
    if (event.detail && !event.target.matches("select")) setTimeout(() => document.activeElement.blur());
  });
  return player;
}

function belongsToControl({ target, key }) {
  if (key === " ") return target.matches("button, select, summary, [type=radio], [type=checkbox]");
  return /^(Arrow|Home)/.test(key) && target.matches("select, [type=radio]");
}
