// The picture and the transport, over the audition page's player.

/** @import { Take } from "./types.js" */
import { Band } from "./band.js";
import { gainsOf, levels } from "./levels.js";
import { session } from "./session.js";

const video = byId("picture", HTMLVideoElement);
const position = byId("position", HTMLInputElement);

export const band = new Band();
export const player = new Player(null, [{ sound: band, mutedSound: band }], 0);
// The picture's own sound is one of the band's lanes.
player.setOwnSound(false);

/** @type {((seconds: number) => void)[]} Each is called whenever the time changes. */
export const timeListeners = [];
// The first music of a project that is being made plays by itself, once there is a picture for it.
let playWhenReady = false;
let frame = 0;

/** @param {Take} take */
function sourceOf(take) {
  const { version } = session.mediaOf(take);
  return { path: session.pathOf(take.number), version, seconds: take.seconds };
}

function hear() {
  const { take } = session;
  band.hear(take && { ...sourceOf(take), gains: gainsOf(take) });
}

async function standBy() {
  const numbers = new Set([session.other, ...(session.project?.approaches ?? [])]);
  const others = [...numbers].filter((each) => each !== null && each !== session.take?.number);
  const loaded = await Promise.allSettled(others.map((each) => session.load(Number(each))));
  band.standby = loaded.flatMap((each) =>
    "value" in each ? [{ ...sourceOf(each.value), spare: true }] : [],
  );
}

function showPicture() {
  const { take, project } = session;
  const media = take && session.mediaOf(take);
  const source = media?.picture ? `/api/pictures/${media.picture}` : "";
  if (source !== (video.getAttribute("src") ?? "") || (take?.seconds ?? 0) !== player.seconds) {
    if (source) video.src = source;
    else video.removeAttribute("src");
    video.hidden = !source;
    position.max = String(take?.seconds ?? 0);
    player.setPicture(source ? video : null, take?.seconds ?? 0);
  }
  if (!take) player.pause();
  if (project && !project.takes.length) playWhenReady = true;
  if (media && !media.preparing && playWhenReady) {
    playWhenReady = false;
    player.play();
  }
}

function showStatus() {
  const media = session.take && session.mediaOf(session.take);
  const loading = player.playing && band.heard !== band.src;
  const measuring = media?.problem || (media?.estimated && "Setting loudness…");
  byId("sound-status").textContent = loading ? "Loading…" : measuring || "";
  byId("big-play").hidden = player.playing || video.hidden || player.time > 0.1;
}

function showTime() {
  const now = player.time;
  position.value = String(now);
  position.ariaValueText = byId("clock").textContent = clockText(now);
  for (const listener of timeListeners) listener(now);
  cancelAnimationFrame(frame);
  if (player.playing) frame = requestAnimationFrame(showTime);
}

session.on(["state", "take"], () => {
  hear();
  showPicture();
  showStatus();
  if (session.take) standBy();
});
levels.addEventListener("change", hear);
band.addEventListener("waiting", () => player.seek(player.time));
band.addEventListener("heard", showStatus);
player.addEventListener("change", () => {
  byId("play").textContent = player.playing ? "Pause" : "Play";
  showStatus();
  showTime();
});
video.onerror = () => {
  if (session.offline || video.error?.code === MediaError.MEDIA_ERR_NETWORK) return;
  session.fail("Show the picture", new Error("This browser cannot play it. Try another browser"));
};
video.onclick = byId("big-play").onclick = byId("play").onclick = () => player.toggle();
position.oninput = () => player.seek(position.valueAsNumber);
// Safari starts its sound only within a click or a key press.
for (const event of ["pointerdown", "keydown"]) {
  addEventListener(event, () => band.context.resume(), { capture: true });
}
