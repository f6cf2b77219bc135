// Plays the picture and every take together, with one take audible, so that switching is instant.
//
// A page that is opened from disk may not read its media into Web Audio, so each is an element with
// a clock of its own. The audible take keeps time and is never bent. The others follow it, by
// running a little fast or slow.
//
// The studio loads this file too, so it depends only on dom.js.

// Firefox moves each element's time on in steps of 40 ms, so one reading of a gap can be out by
// that much. The player reads at another pace, and steers by the mean of several readings.
const STEER_MILLISECONDS = 25;
const GAP_READINGS = 8;
// A follower is steered once it is out by about a third of a frame at 24 a second.
const STEER_FROM_SECONDS = 0.015;
// A new speed is held for this long, and closes the gap in that time. Safari stutters at each
// change of speed, and Firefox is slow to follow one, so quicker steering overshoots.
const CATCH_UP_SECONDS = 1;
// Further out than this, it jumps.
const JUMP_SECONDS = 0.3;
// The most that a jump aims ahead. On a busy machine, Firefox took half a second over a seek.
const LONGEST_LEAD_SECONDS = 2;
// Browsers round times, and a time just short of a cut would show the frame before it.
const INSIDE_FRAME_SECONDS = 0.001;
// At -120 dB. Chromium takes a muted element off the sound card, and its return costs 20 to 70 ms.
const UNHEARD_VOLUME = 1e-6;
// On an iPhone or iPad only the user can set the volume, so the other takes have to be muted.
const IGNORES_VOLUME = navigator.maxTouchPoints > 0 && navigator.vendor.startsWith("Apple");

/**
 * All that the player uses of a sound. A media element has it, and so can an object that plays
 * through Web Audio.
 *
 * @typedef {object} Playable
 * @property {number} currentTime In seconds. Setting it seeks, and the time may be past the end.
 * @property {number} duration In seconds, or NaN until it is known.
 * @property {boolean} paused It changes within `play` and `pause`, and turns true at the end.
 * @property {boolean} ended Whether it has played to its end.
 * @property {boolean} seeking Always false for a sound that seeks at once.
 * @property {number} readyState 0 until something has loaded. Only then is a seek waited for.
 * @property {string} src While it is empty, the player waits.
 * @property {object | null} error A sound that has one is left out.
 * @property {number} volume From 0 to 1.
 * @property {boolean} muted
 * @property {number} playbackRate Always 1 for the audible sound.
 * @property {boolean} preservesPitch Only ever set to false.
 * @property {() => Promise<void>} play If it fails with a NotAllowedError, the player pauses.
 * @property {() => void} pause
 * @property {EventTarget["addEventListener"]} addEventListener A player that is waiting looks again
 *   on "loadstart", "seeked", "canplay" and "error". A "pause" from elsewhere pauses the player.
 */

/**
 * @typedef {object} PlayerTake
 * @property {Playable} sound What plays with the video's own sound.
 * @property {Playable} mutedSound What plays without it, which may be the same.
 * @property {boolean} [offPicture] Whether the take was made for another picture.
 * @property {number} [ownGain] The take's fader for the video's own sound.
 */

/** Keeps one element in step with the time that it is given. */
class Follower {
  #element;
  /** @type {{ at: number, ahead: number }[]} The latest readings, in seconds. */
  #gaps = [];
  #steeredAt = -Infinity;
  /** @type {number | null} How far ahead the last jump aimed, until a jump lands close enough. */
  #leadSeconds = null;

  /** @param {Playable} element */
  constructor(element) {
    this.#element = element;
  }

  /** @param {number} now */
  follow(now) {
    const element = this.#element;
    if (element.seeking) {
      this.#gaps = [];
      return;
    }
    const ahead = element.currentTime - now;
    if (Math.abs(ahead) > JUMP_SECONDS) return this.#jump(now, ahead);
    this.#leadSeconds = null;
    this.#gaps = [...this.#gaps, { at: now, ahead }].slice(-GAP_READINGS);
    if (this.#gaps.length < GAP_READINGS) return;
    // Each reading is brought up to date by what the element has gained since.
    const gain = element.playbackRate - 1;
    const total = this.#gaps.reduce((sum, gap) => sum + gap.ahead + gain * (now - gap.at), 0);
    const mean = total / GAP_READINGS;
    this.#setRate(Math.abs(mean) < STEER_FROM_SECONDS ? 1 : 1 - mean / CATCH_UP_SECONDS);
  }

  /**
   * A slow seek lands too late, and would be tried again for ever, so the next allows for that.
   *
   * @param {number} now
   * @param {number} ahead
   */
  #jump(now, ahead) {
    const element = this.#element;
    this.#leadSeconds =
      this.#leadSeconds === null ? 0 : clamp(this.#leadSeconds - ahead, 0, LONGEST_LEAD_SECONDS);
    const aim = now + this.#leadSeconds;
    // An element that is told to play at its end starts again.
    element.currentTime = aim < element.duration ? aim : now;
    if (element.paused) element.play().catch(() => {});
    this.#gaps = [];
    this.#setRate(1);
  }

  /** @param {number} rate */
  #setRate(rate) {
    const held = performance.now() - this.#steeredAt < 1000 * CATCH_UP_SECONDS;
    if (held || rate === this.#element.playbackRate) return;
    this.#element.playbackRate = rate;
    this.#steeredAt = performance.now();
    this.#gaps = [];
  }
}

/** Sends "choose" when the take changes, and "change" when it starts, stops or seeks. */
class Player extends EventTarget {
  playing = false;
  chosen = 0;
  /** @type {{ start: number, end: number } | null} */
  loop = null;
  // Whether the user has left the video's own sound on.
  ownSound = true;
  #parked = 0;
  #running = false;
  /** @type {Map<Playable, Follower>} */
  #followers = new Map();
  #pictureListeners = new AbortController();

  /**
   * @param {HTMLVideoElement | null} video
   * @param {PlayerTake[]} takes
   * @param {number} seconds How long it plays.
   */
  constructor(video, takes, seconds) {
    super();
    this.video = video;
    this.takes = takes;
    this.seconds = seconds;
    this.sounds = [...new Set(takes.flatMap((take) => [take.sound, take.mutedSound]))];
    if (video) this.#adopt(video, this.#pictureListeners.signal);
    for (const sound of this.sounds) this.#adopt(sound);
    setInterval(() => this.#steer(), STEER_MILLISECONDS);
  }

  /** @returns {Playable[]} */
  get media() {
    return this.video ? [this.video, ...this.sounds] : this.sounds;
  }

  get time() {
    return this.#running ? (this.#leader()?.currentTime ?? this.seconds) : this.#parked;
  }

  /** @param {number} index */
  choose(index) {
    this.chosen = index;
    // No volume can pass 1, so a video that is turned up turns the music down instead.
    const { ownGain = 1 } = this.takes[index];
    const volume = this.ownSound ? 1 / Math.max(ownGain, 1) : 1;
    for (const sound of this.sounds) {
      sound.volume = sound === this.#heard ? volume : UNHEARD_VOLUME;
      sound.muted = IGNORES_VOLUME && sound !== this.#heard;
    }
    this.#heard.playbackRate = 1;
    this.#mutePicture();
    this.#tell("choose");
  }

  /** @param {boolean} on */
  setOwnSound(on) {
    this.ownSound = on;
    this.choose(this.chosen);
  }

  /**
   * Change the picture and the length, keeping the place and whether it plays.
   *
   * @param {HTMLVideoElement | null} video It may be the same element, with a new source.
   * @param {number} seconds
   */
  setPicture(video, seconds) {
    const place = this.time;
    this.#pictureListeners.abort();
    this.#pictureListeners = new AbortController();
    this.video?.pause();
    this.video = video;
    this.seconds = seconds;
    if (video) this.#adopt(video, this.#pictureListeners.signal);
    this.#mutePicture();
    this.seek(place);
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

  /**
   * Pause, and go on or back by whole frames.
   *
   * @param {number} frames
   * @param {number} frameRate
   */
  step(frames, frameRate) {
    this.pause();
    this.seek((Math.floor(this.time * frameRate + 1e-3) + frames) / frameRate);
  }

  /** @param {number} seconds */
  seek(seconds) {
    this.#parked = clamp(seconds, 0, this.seconds);
    this.#running = false;
    this.#followers.clear();
    for (const element of this.media) {
      element.pause();
      element.playbackRate = 1;
      element.currentTime = this.#parked + INSIDE_FRAME_SECONDS;
    }
    // A sound that seeks at once sends no event to go on from.
    this.#startWhenReady();
    this.#tell("change");
  }

  /**
   * @param {Playable} element
   * @param {AbortSignal} [signal] Ends the listening.
   */
  #adopt(element, signal) {
    // Chromium's time stretcher slips by tens of milliseconds each time that it starts or stops.
    element.preservesPitch = false;
    for (const event of ["loadstart", "seeked", "canplay", "error"]) {
      element.addEventListener(event, () => this.#startWhenReady(), { signal });
    }
    // Headphones that are pulled out, and media keys, pause only what is audible.
    const onPause = () => {
      if (this.#running && element.paused && !element.ended && !element.muted) this.pause();
    };
    element.addEventListener("pause", onPause, { signal });
  }

  #mutePicture() {
    if (!this.video) return;
    const { offPicture, ownGain = 1 } = this.takes[this.chosen];
    this.video.muted = !this.ownSound || Boolean(offPicture) || !ownGain;
    this.video.volume = Math.min(ownGain, 1);
  }

  /**
   * Those that can still play at a time: a take may be shorter than the rest, or its file missing.
   *
   * @param {number} seconds
   */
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
    const busy = live.some(
      (element) => !element.src || (element.seeking && element.readyState > 0),
    );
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
    if (!leader || now >= this.seconds) return this.pause();
    leader.playbackRate = 1;
    this.#followers.delete(leader);
    for (const element of this.#live(now).filter((each) => each !== leader)) {
      const follower = this.#followers.get(element) ?? new Follower(element);
      this.#followers.set(element, follower);
      follower.follow(now);
    }
  }

  /** @param {"choose" | "change"} event */
  #tell(event) {
    this.dispatchEvent(new Event(event));
  }
}
