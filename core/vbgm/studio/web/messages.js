// Work that is going on, and what has failed or was cancelled.

/** @import { Notice, Task } from "./types.js" */
import { session } from "./session.js";
import { capitalised, setText, showList } from "./widgets.js";

const CANCELLED_MILLISECONDS = 6000;
const KEPT_NOTICES = 3;

/** @type {Map<Task, AbortController>} The page's own work. Its ids are below 0. */
const ownTasks = new Map();
/** @type {Notice[]} */
let ownNotices = [];
let lastId = 0;

/**
 * Do some work of the page's own, with its progress shown. If it fails, the user is told.
 *
 * @template Result
 * @param {string} title
 * @param {(report: (fraction: number) => void, signal: AbortSignal) => Promise<Result>} work
 */
export async function withProgress(title, work) {
  const [task, stop] = [{ id: --lastId, title, stage: "", fraction: 0 }, new AbortController()];
  /** @param {number} fraction */
  const report = (fraction) => {
    task.fraction = fraction;
    show();
  };
  ownTasks.set(task, stop);
  try {
    report(0);
    return await work(report, stop.signal);
  } catch (error) {
    if (stop.signal.aborted) tell(title, "Cancelled. Nothing was lost", false);
    else session.fail(title, error);
    return undefined;
  } finally {
    ownTasks.delete(task);
    show();
  }
}

/**
 * @param {string} title
 * @param {string} text
 * @param {boolean} failed
 */
export function tell(title, text, failed) {
  ownNotices = [...ownNotices, { id: --lastId, title, text, failed }].slice(-KEPT_NOTICES);
  show();
}

/** @param {number} id A task's, to cancel it, or a notice's, to take it away. */
function dismiss(id) {
  for (const [task, stop] of ownTasks) if (task.id === id) stop.abort();
  ownNotices = ownNotices.filter((notice) => notice.id !== id);
  if (id > 0) session.ask("Cancel", `tasks/${id}`, {}, "DELETE");
  show();
}

/** @param {Task} task */
function taskRow(task) {
  const { id, title } = task;
  const stage = make("span", { className: "quiet" });
  const bar = make("progress", { max: 1, ariaLabel: title });
  const cancel = make("button", { type: "button", className: "flat" });
  cancel.onclick = () => {
    session.waiting.delete(task);
    dismiss(id);
  };
  Object.assign(cancel, { textContent: "Cancel", ariaLabel: `Cancel: ${title}` });
  const words = make("p", {}, make("b", {}, title), " ", stage);
  return {
    element: make("div", { className: "message task" }, words, cancel, bar),
    /** @param {Task} task */
    update(task) {
      setText(stage, `${task.stage} ${task.fraction ? `${Math.floor(100 * task.fraction)}%` : ""}`);
      bar.value = task.fraction;
    },
  };
}

/** @param {Notice} notice */
function noticeRow({ id, title, text, failed }) {
  const close = make(
    "button",
    { type: "button", className: "flat icon", ariaLabel: "Dismiss" },
    "×",
  );
  close.onclick = () => dismiss(id);
  const heading = make("b", {}, failed ? `Not done: ${title}` : title);
  const words = make(
    "p",
    {},
    heading,
    make("br"),
    /^[a-z]+ /.test(text) ? capitalised(text) : text,
  );
  if (!failed) setTimeout(close.onclick, CANCELLED_MILLISECONDS);
  const className = `message ${failed ? "failed" : ""}`;
  return { element: make("div", { className }, words, close), update() {} };
}

function show() {
  const running = (!session.offline && session.state?.tasks) || [];
  const tasks = [...ownTasks.keys(), ...running, ...session.waiting];
  const notices = [...(session.state?.notices ?? []), ...ownNotices];
  showList(byId("tasks"), tasks, (task) => task.id || task, taskRow);
  showList(byId("notices"), notices, ({ id }) => id, noticeRow);
  byId("offline").hidden = !session.offline;
  setText(byId("offline"), session.offline);
  document.body.classList.toggle("busy", tasks.length > 0);
}

session.on(["state", "offline", "waiting"], show);
// The server does not have these yet, so the browser asks before it leaves the page.
addEventListener("beforeunload", (event) => {
  if (ownTasks.size || session.waiting.size) event.preventDefault();
});
session.addEventListener("failure", (event) => {
  const { title, text } = /** @type {CustomEvent} */ (event).detail;
  tell(title, text, true);
});
// A failure is old news once the user has gone on to another take.
session.on(["take"], () => {
  if (session.take) for (const { id, failed } of ownNotices) if (failed) dismiss(id);
});
