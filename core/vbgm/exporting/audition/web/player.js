// Plays the picture and every take together, with one take audible, so that switching is instant.
//
// A page that is opened from disk may not read its media into Web Audio, so each is an element with
// a clock of its own. The audible take keeps time and is never bent. The others follow it, by
// running a little fast or slow.

const STEER_MILLISECONDS = 40;
// A follower is steered once it drifts by a fifth of a frame at 24 a second, and until it is within
// STEER_TO_SECONDS again.
const STEER_FROM_SECONDS = 0.008;
const STEER_TO_SECONDS = 0.003;
// It closes a gap in about this long, but never changes speed by more than this share.
const CATCH_UP_SECONDS = 0.25;
const MAX_BEND = 0.25;
// The video's own sound is heard, so inside a frame it is bent by a third of a semitone at most.
const GENTLE_BEND = 0.02;
const GENTLE_WITHIN_SECONDS = 0.03;
// Further out than this, it jumps.
const JUMP_SECONDS = 0.3;
// Browsers round times, and a time just short of a cut would show the frame before it.
const INSIDE_FRAME_SECONDS = 0.001;
// At -120 dB. Chromium takes a muted element off the sound card, and its return costs 20 to 70 ms.
const UNHEARD_VOLUME = 1e-6;
// On an iPhone or iPad only the user can set the volume, so the other takes have to be muted.
const IGNORES_VOLUME = navigator.maxTouchPoints > 0 && navigator.vendor.startsWith("Apple");

const clamp = (value, lowest, highest) => Math.min(Math.max(value, lowest), highest);

class Player extends EventTarget {
  playing = false;
  chosen = 0;
  loop = null;
  #parked = 0;
  #running = false;

  constructor(video, takes, seconds) {
    super();
    Object.assign(this, { video, takes, seconds });
    this.media = video ? [video, ...takes] : takes;
    for (const element of this.media) {
      // Chromium's time stretcher slips by tens of milliseconds each time that it starts or stops.
      element.preservesPitch = false;
      for (const event of ["seeked", "canplay", "error"]) {
        element.addEventListener(event, () => this.#startWhenReady());
      }
      // Headphones that are pulled out, and media keys, pause only what is audible.
      element.addEventListener("pause", () => {
        if (this.#running && element.paused && !element.ended && !element.muted) this.pause();
      });
    }
    setInterval(() => this.#steer(), STEER_MILLISECONDS);
  }

  get time() {
    return this.#running ? (this.#leader()?.currentTime ?? this.seconds) : this.#parked;
  }

  choose(index) {
    this.chosen = index;
    this.takes.forEach((take, number) => {
      take.volume = number === index ? 1 : UNHEARD_VOLUME;
      take.muted = IGNORES_VOLUME && number !== index;
    });
    this.takes[index].playbackRate = 1;
    this.#tell("choose");
  }

  play() {
    const { start, end } = this.loop ?? { start: 0, end: this.seconds };
    this.playing = true;
    if (this.time < start || this.time >= end - STEER_FROM_SECONDS) this.seek(start);
    this.#startWhenReady();
    this.#tell("change");
  }

  pause() {
    this.playing = false;
    this.seek(this.time);
  }

  toggle() {
    if (this.playing) this.pause();
    else this.play();
  }

  seek(seconds) {
    this.#parked = clamp(seconds, 0, this.seconds);
    this.#running = false;
    for (const element of this.media) {
      element.pause();
      element.playbackRate = 1;
      element.currentTime = this.#parked + INSIDE_FRAME_SECONDS;
    }
    this.#tell("change");
  }

  // Those that can still play at a time: a take may be shorter than the rest, or its file missing.
  #live(seconds) {
    return this.media.filter((element) => !element.error && !(seconds >= element.duration));
  }

  #leader() {
    return [this.takes[this.chosen], ...this.media].find((each) => !each.paused && !each.error);
  }

  #startWhenReady() {
    const live = this.#live(this.#parked + INSIDE_FRAME_SECONDS);
    // A phone loads nothing until it is told to play, so an element with no data is not waited for.
    const busy = live.some((element) => element.seeking && element.readyState > 0);
    if (!this.playing || this.#running || busy) return;
    this.#running = true;
    for (const element of live) {
      element.play().catch((error) => {
        if (error.name === "NotAllowedError") this.pause();
      });
    }
  }

  #steer() {
    if (!this.#running) return;
    const leader = this.#leader();
    const now = this.time;
    if (this.loop && now >= this.loop.end) return this.seek(this.loop.start);
    if (now >= this.seconds) return this.pause();
    leader.playbackRate = 1;
    for (const element of this.#live(now)) {
      if (element === leader || element.seeking) continue;
      const ahead = element.currentTime - now;
      const near = element.playbackRate === 1 ? STEER_FROM_SECONDS : STEER_TO_SECONDS;
      if (Math.abs(ahead) > JUMP_SECONDS) {
        element.currentTime = now;
        if (element.paused) element.play().catch(() => {});
      } else {
        const bend = Math.abs(ahead) > near ? ahead / CATCH_UP_SECONDS : 0;
        const heard = element === this.video && !element.muted;
        const most = heard && Math.abs(ahead) < GENTLE_WITHIN_SECONDS ? GENTLE_BEND : MAX_BEND;
        element.playbackRate = 1 - clamp(bend, -most, most);
      }
    }
  }

  #tell(event) {
    this.dispatchEvent(new Event(event));
  }
}
