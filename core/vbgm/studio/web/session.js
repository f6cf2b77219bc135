// What the page knows of the open project, and the one way in which it changes it.

/** @import { Asked, Entry, Media, Setup, State, Take, Task } from "./types.js" */
import { Refusal, get, send } from "./api.js";

const RETRY_MILLISECONDS = 1000;
const KEPT_TAKES = 12;
const STOPPED =
  "The studio has stopped. Every take is saved. Run vbgm studio again, and use the page that it opens.";

/** @type {Setup} */
export const setup = await get("setup");

/**
 * Sends "state" when the server has news, "take" when another take is shown, "offline" when the
 * server goes or returns, "waiting" when that list changes, and "failure" with a `detail` when a
 * request fails. It sends "flush" to ask for any change that is being held back, before the user
 * goes on to something else.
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
  /** @type {Set<Task>} Steps that wait for an earlier one. To cancel one, delete it. */
  waiting = new Set();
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
  #steps = Promise.resolve();
  #unfinishedSteps = 0;
  /** @type {Promise<number | null> | null} The take that the unfinished steps will lead to. */
  #outcome = null;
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
   * @param {("state" | "take" | "offline" | "waiting" | "flush")[]} events
   * @param {() => void} listener
   */
  on(events, listener) {
    for (const event of events) this.addEventListener(event, listener);
  }

  /** @param {string} project Its id, or nothing for the first screen. */
  open(project) {
    this.#project = project;
    this.state = this.take = this.other = this.#wanted = this.#outcome = null;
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
    this.#tell("flush");
    this.#outcome = null;
    // One that could not be loaded is tried again.
    if (take !== this.take?.number) this.#wanted = null;
    this.#show(take);
    this.#choosing++;
    // They go one at a time, so that the server's last is the user's last.
    this.#choices = this.#choices
      .then(() => this.ask("Choose a take", path, { current: true }))
      .finally(() => this.#choosing--);
  }

  /**
   * Revise the take that every earlier change leads to, so that quick ones add up.
   *
   * @param {Asked} asked
   * @returns {Promise<boolean>} Whether it made a take, which is then the one that is shown.
   */
  async change(asked) {
    let made = 0;
    await this.inTurn(
      asked.title,
      async (take) => (made = await this.start("change", asked, take)),
    );
    return Boolean(made);
  }

  /**
   * Do something to a take, once every earlier step is done.
   *
   * @param {string} title
   * @param {(take: number) => Promise<number> | number} step It returns the take that it leads to,
   *   or 0 for the same one.
   */
  inTurn(title, step) {
    this.#tell("flush");
    const [project, before] = [this.#project, this.#outcome ?? this.#wanted];
    const task = { id: 0, title, stage: "Waiting", fraction: 0 };
    const waits = this.#unfinishedSteps++ > 0 || !before;
    if (waits) this.waiting.add(task);
    this.#tell("waiting");
    const outcome = this.#steps.then(async () => {
      await this.#firstTake();
      const take = (await before) ?? this.#wanted;
      const wanted = !waits || this.waiting.delete(task);
      this.#tell("waiting");
      return (take && wanted && project === this.#project && (await step(take))) || take;
    });
    this.#outcome = outcome;
    this.#steps = outcome.finally(() => {
      this.#unfinishedSteps--;
      if (this.#outcome === outcome) this.#outcome = null;
    });
    return outcome;
  }

  /**
   * @param {"score" | "change" | "export"} job
   * @param {Asked} asked
   * @param {number} [take]
   * @returns {Promise<number>} The take that a change has made, or 0.
   */
  async start(job, asked, take) {
    const path = `projects/${this.#project}/jobs/${job}`;
    const answer = await this.ask(asked.title, path, { ...asked, take });
    await this.#loading;
    return answer?.made ?? 0;
  }

  /** Wait until there is a take to work on, and the server knows which, or none is coming. */
  async #firstTake() {
    while (!this.#wanted && this.state?.tasks.length) {
      await new Promise((resolve) => this.addEventListener("state", resolve, { once: true }));
    }
    await Promise.all([this.#loading, this.#choices]);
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
    // A studio that has started again counts its versions afresh, so all that is kept is wrong.
    if (this.state && state.run !== this.state.run) return location.reload();
    const stale = state.version < (this.state?.version ?? 0);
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
