// What the page knows of the open project, and the one way in which it changes it.

/** @import { Asked, Entry, Media, Setup, State, Take } from "./types.js" */
import { Refusal, get, send } from "./api.js";

const RETRY_MILLISECONDS = 1000;
const KEPT_TAKES = 12;
const STOPPED =
  "The studio has stopped. Every take is saved. Run vbgm studio again, and use the page that it opens.";

/** @type {Setup} */
export const setup = await get("setup");

/**
 * Sends "state" when the server has news, "take" when another take is shown, "offline" when the
 * server goes or returns, and "failure" with a `detail` when a request fails.
 */
class Session extends EventTarget {
  /** @type {State | null} */
  state = null;
  /** @type {Take | null} The one that is shown and heard. */
  take = null;
  /** @type {number | null} The one that A/B switches to. */
  other = null;
  /** Why the server cannot be reached, or nothing. */
  offline = "";
  #project = "";
  /** @type {number | null} */
  #wanted = null;
  /** Until the server has heard of a choice, its own idea of the current take is an old one. */
  #choosing = 0;
  /** @type {Map<number, Promise<Take>>} */
  #takes = new Map();
  /** @type {Promise<unknown>} */
  #loading = Promise.resolve();
  /** @type {Promise<unknown>} */
  #changes = Promise.resolve();
  /** @type {Promise<unknown>} */
  #choices = Promise.resolve();
  #polling = new AbortController();

  get project() {
    return this.state?.project ?? null;
  }

  /** @returns {Entry | undefined} */
  get entry() {
    return this.entryOf(this.take?.number);
  }

  /** @param {number | null | undefined} number */
  entryOf(number) {
    return this.project?.takes.find((entry) => entry.number === number);
  }

  /**
   * @param {Take} take
   * @returns {Media}
   */
  mediaOf(take) {
    return (take.media = this.state?.media?.[take.number] ?? take.media);
  }

  /**
   * Call a function after each of some events.
   *
   * @param {("state" | "take" | "offline")[]} events
   * @param {() => void} listener
   */
  on(events, listener) {
    for (const event of events) this.addEventListener(event, listener);
  }

  /** @param {string} project Its id, or nothing for the first screen. */
  open(project) {
    this.#project = project;
    this.state = this.take = this.other = this.#wanted = null;
    this.#takes.clear();
    this.#tell("take");
    this.watch();
  }

  /** Follow the server. A hidden tab does not, since a browser has few connections to share. */
  async watch() {
    this.#polling.abort();
    const { signal } = (this.#polling = new AbortController());
    for (let first = true; !signal.aborted && (first || !document.hidden); first = false) {
      try {
        const after = first || this.offline ? "" : (this.state?.version ?? "");
        this.#accept((await get(`state?project=${this.#project}&after=${after}`, signal)).state);
        this.#setOffline("");
      } catch (error) {
        if (signal.aborted) return;
        if (error instanceof Refusal && error.status === 400) {
          this.fail("Open the project", error);
          return location.replace("#new");
        }
        this.#setOffline(STOPPED);
        await new Promise((resolve) => setTimeout(resolve, RETRY_MILLISECONDS));
      }
    }
  }

  /**
   * A take's notes and directions.
   *
   * @param {number} number
   */
  load(number) {
    const take = this.#takes.get(number) ?? get(this.pathOf(number));
    this.#takes.delete(number);
    this.#takes.set(number, take);
    take.catch(() => this.#takes.delete(number));
    for (const old of [...this.#takes.keys()].slice(0, -KEPT_TAKES)) this.#takes.delete(old);
    return take;
  }

  /** @param {number} take */
  pathOf(take) {
    return `projects/${this.#project}/takes/${take}`;
  }

  /** @param {number} take */
  choose(take) {
    const path = this.pathOf(take);
    this.#show(take);
    this.#choosing++;
    // They go one at a time, so that the server's last is the user's last.
    this.#choices = this.#choices
      .then(() => this.ask("Choose a take", path, { current: true }))
      .finally(() => this.#choosing--);
  }

  /**
   * Revise the take that is current once every earlier change is made, so quick ones add up.
   *
   * @param {Asked} asked
   * @returns {Promise<boolean>} Whether it made a take, which is then the one that is shown.
   */
  change(asked) {
    const project = this.#project;
    const made = this.#changes.then(async () => {
      await Promise.all([this.#loading, this.#choices]);
      return project === this.#project && this.start("change", asked);
    });
    this.#changes = made;
    return made;
  }

  /**
   * @param {"score" | "change" | "export"} job
   * @param {Asked} asked
   */
  async start(job, asked) {
    const path = `projects/${this.#project}/jobs/${job}`;
    const answer = await this.ask(asked.title, path, { ...asked, take: this.take?.number });
    await this.#loading;
    return Boolean(answer?.made);
  }

  /**
   * A request whose answer has the new state. If it fails, the user is told.
   *
   * @param {string} title
   * @param {string} path
   * @param {object} [content]
   * @param {string} [method]
   */
  async ask(title, path, content, method) {
    try {
      const answer = await send(`${path}?project=${this.#project}`, content, method);
      this.#accept(answer.state);
      return answer;
    } catch (error) {
      return this.fail(title, error);
    }
  }

  /**
   * @param {string} title What could not be done.
   * @param {unknown} error
   */
  fail(title, error) {
    const lost = error instanceof TypeError || (error instanceof Refusal && error.status === 403);
    const text = lost ? "The studio did not answer" : /** @type {Error} */ (error).message;
    this.dispatchEvent(new CustomEvent("failure", { detail: { title, text } }));
  }

  /** @param {State} state */
  #accept(state) {
    const stale = !this.offline && state.version < (this.state?.version ?? 0);
    if (stale || (state.project?.id ?? "") !== this.#project) return;
    this.state = state;
    const current = state.project?.current;
    if (current && !this.#choosing) this.#show(current);
    this.#tell("state");
  }

  /** @param {number} number */
  #show(number) {
    if (number === this.#wanted) return;
    const project = this.#project;
    this.#wanted = number;
    this.#loading = this.load(number).then(
      (take) => {
        if (number !== this.#wanted || project !== this.#project) return;
        if (this.take?.number !== number) this.other = this.take?.number ?? null;
        this.take = take;
        this.other ??= this.entry?.parent ?? null;
        this.#tell("take");
      },
      (error) => this.fail(`Open take ${number}`, error),
    );
  }

  /** @param {string} why */
  #setOffline(why) {
    if (why === this.offline) return;
    this.offline = why;
    this.#tell("offline");
  }

  /** @param {string} event */
  #tell(event) {
    this.dispatchEvent(new Event(event));
  }
}

export const session = new Session();
