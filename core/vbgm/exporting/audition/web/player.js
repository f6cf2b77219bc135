// Plays the picture and every take together, with one take audible, so that switching is instant.
//
// A page that is opened from disk may not read its media into Web Audio, so each is an element with
// a clock of its own. The audible take keeps time and is never bent. The others follow it, by
// running a little fast or slow.

const STEER_MILLISECONDS = 40;
// A follower is steered once it is out by about a third of a frame at 24 a second.
const STEER_FROM_SECONDS = 0.015;
// A new speed is held for this long, and closes the gap in that time. Safari stutters at each change
// of speed, and Firefox is slow to follow one, so quicker steering overshoots.
const CATCH_UP_SECONDS = 1;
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
  // Whether the user has left the video's own sound on.
  ownSound = true;
  #parked = 0;
  #running = false;
  // When each element was last steered, in milliseconds.
  #steered = new Map();

  // Each take has the `sound` to play with the video's own, and the `mutedSound` to play without it.
  constructor(video, takes, seconds) {
    super();
    Object.assign(this, { video, takes, seconds });
    this.sounds = [...new Set(takes.flatMap((take) => [take.sound, take.mutedSound]))];
    this.media = video ? [video, ...this.sounds] : this.sounds;
    for (const element of this.media) {
      // Chromium's time stretcher slips by tens of milliseconds each time that it starts or stops.
      element.preservesPitch = false;
      for (const event of ["loadstart", "seeked", "canplay", "error"]) {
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
    for (const sound of this.sounds) {
      sound.volume = sound === this.#heard ? 1 : UNHEARD_VOLUME;
      sound.muted = IGNORES_VOLUME && sound !== this.#heard;
    }
    this.#heard.playbackRate = 1;
    if (this.video) this.video.muted = !this.ownSound || Boolean(this.takes[index].offPicture);
    this.#tell("choose");
  }

  setOwnSound(on) {
    this.ownSound = on;
    this.choose(this.chosen);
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
    this.#steered.clear();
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

  get #heard() {
    return this.takes[this.chosen][this.ownSound ? "sound" : "mutedSound"];
  }

  #leader() {
    return [this.#heard, ...this.media].find((each) => !each.paused && !each.error);
  }

  #startWhenReady() {
    const live = this.#live(this.#parked + INSIDE_FRAME_SECONDS);
    // A file that is being fetched is waited for. An element that has its file but no data is not,
    // because a phone loads nothing until it is told to play.
    const busy = live.some((element) => !element.src || (element.seeking && element.readyState > 0));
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
      if (element !== leader && !element.seeking) this.#follow(element, now);
    }
  }

  #follow(element, now) {
    const ahead = element.currentTime - now;
    const far = Math.abs(ahead) > JUMP_SECONDS;
    const held = performance.now() - this.#steered.get(element) < 1000 * CATCH_UP_SECONDS;
    const rate = far || Math.abs(ahead) < STEER_FROM_SECONDS ? 1 : 1 - ahead / CATCH_UP_SECONDS;
    if (far) {
      element.currentTime = now;
      if (element.paused) element.play().catch(() => {});
    }
    if (rate !== element.playbackRate && !held) {
      element.playbackRate = rate;
      this.#steered.set(element, performance.now());
    }
  }

  #tell(event) {
    this.dispatchEvent(new Event(event));
  }
}
