// Which stretch of the take the timeline shows.

// At this many pixels a second, a frame is wide enough to aim at.
const MOST_PIXELS_A_SECOND = 400;

/** Sends "change" when it has moved. */
class View extends EventTarget {
  start = 0;
  /** The seconds that are shown. */
  span = 1;
  /** The take's length. */
  seconds = 1;
  width = 1;

  get end() {
    return this.start + this.span;
  }

  /** @param {number} seconds */
  x(seconds) {
    return ((seconds - this.start) / this.span) * this.width;
  }

  /** @param {number} pixels */
  secondsIn(pixels) {
    return (pixels / this.width) * this.span;
  }

  /** @param {{ clientX: number }} event */
  timeAt({ clientX }) {
    const x = clientX - byId("lanes").getBoundingClientRect().left;
    return clamp(this.start + this.secondsIn(x), 0, this.seconds);
  }

  /**
   * A view of the whole take stays one.
   *
   * @param {number} seconds
   * @param {number} width
   */
  resize(seconds, width) {
    const span = this.span >= this.seconds ? seconds : this.span;
    Object.assign(this, { seconds, width: Math.max(width, 1) });
    this.show(this.start, span);
  }

  /**
   * @param {number} start
   * @param {number} [span]
   */
  show(start, span = this.span) {
    this.span = this.#allowed(span);
    this.start = clamp(start, 0, this.seconds - this.span);
    this.dispatchEvent(new Event("change"));
  }

  /**
   * @param {number} factor Over 1 is closer, and 0 shows everything.
   * @param {number} around The time that stays where it is.
   */
  zoom(factor, around) {
    const span = this.#allowed(this.span / factor);
    this.show(around - ((around - this.start) * span) / this.span, span);
  }

  /** @param {number} span */
  #allowed(span) {
    return Math.min(Math.max(span, this.width / MOST_PIXELS_A_SECOND), this.seconds);
  }
}

export const view = new View();
