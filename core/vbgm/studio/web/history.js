// Every take, with undo, stars and A/B.

/** @import { Entry } from "./types.js" */
import { session } from "./session.js";
import { setText, showList } from "./widgets.js";

const onlyStarred = byId("only-starred", HTMLInputElement);
/** @type {Map<number, number>} For a take that was undone to, the one that it was undone from. */
const undoneFrom = new Map();

/** @param {number | undefined} take */
function undoTarget(take) {
  return session.entryOf(session.entryOf(take)?.parent);
}

function redoTarget() {
  const number = session.take?.number ?? 0;
  const children = session.project?.takes.filter(({ parent }) => parent === number);
  return session.entryOf(undoneFrom.get(number)) ?? children?.at(-1);
}

export function undo() {
  session.inTurn("Undo", (take) => {
    const target = undoTarget(take);
    if (target) undoneFrom.set(target.number, take);
    return goTo(target);
  });
}

export function redo() {
  session.inTurn("Redo", () => goTo(redoTarget()));
}

/** @param {Entry | undefined} entry */
function goTo(entry) {
  if (entry) session.choose(entry.number);
  return entry?.number ?? 0;
}

export function compare() {
  if (session.entryOf(session.other)) session.choose(Number(session.other));
}

/** @param {Entry | undefined} entry */
export function toggleStar(entry = session.entry) {
  if (entry) session.ask("Star", session.pathOf(entry.number), { starred: !entry.starred });
}

function listed() {
  const takes = session.project?.takes ?? [];
  return takes.filter(({ starred }) => starred || !onlyStarred.checked).reverse();
}

/** @param {number} steps Down the list. */
export function stepThrough(steps) {
  const takes = listed();
  const next = takes[takes.findIndex(({ number }) => number === session.take?.number) + steps];
  if (next) session.choose(next.number);
}

/** @param {Entry} entry */
function whatChanged(entry) {
  const { character, facts, changes } = entry;
  const same = session.entryOf(entry.parent)?.character === character;
  const all = same ? changes : [`${character} · ${facts}`, ...changes];
  return all.join("\n") || "The same notes";
}

/** @param {Entry} entry */
function row(entry) {
  const { number, title } = entry;
  const from = entry.parent && entry.parent !== number - 1 ? ` from ${entry.parent}` : "";
  const detail = make("span", { className: "quiet small" }, whatChanged(entry));
  const heading = make("b", {}, title, make("i", { className: "quiet small" }, from));
  const index = make("span", { className: "number" }, String(number));
  const pick = make("button", { type: "button", className: "pick" }, index, heading, detail);
  pick.onclick = () => session.choose(number);
  const star = make("button", { type: "button", className: "flat icon star" });
  star.ariaLabel = `Star take ${number}`;
  star.onclick = () => toggleStar(session.entryOf(number));
  return {
    element: make("li", {}, pick, star),
    /** @param {Entry} entry */
    update({ starred }) {
      pick.ariaCurrent = String(number === session.take?.number);
      star.ariaPressed = String(starred);
      setText(star, starred ? "★" : "☆");
    },
  };
}

function show() {
  const { entry, project } = session;
  const key = (/** @type {Entry} */ { number, title }) => `${project?.id} ${number} ${title}`;
  showList(byId("history"), listed(), key, row);
  setText(byId("history-count"), String(project?.takes.length ?? ""));
  setText(byId("now"), entry ? `Take ${entry.number}: ${entry.title}\n${whatChanged(entry)}` : "");
  byId("undo", HTMLButtonElement).disabled = !undoTarget(entry?.number);
  byId("redo", HTMLButtonElement).disabled = !redoTarget();
  const [button, other] = [byId("compare", HTMLButtonElement), session.entryOf(session.other)];
  button.disabled = !other;
  button.title = other ? `Switch to take ${other.number} at the same place (A)` : "";
  setText(button, other && entry ? `A/B: ${entry.number} ⇄ ${other.number}` : "A/B");
}

session.on(["state", "take"], show);
session.on(["take"], () => session.take || undoneFrom.clear());
onlyStarred.onchange = show;
byId("undo").onclick = undo;
byId("redo").onclick = redo;
byId("compare").onclick = compare;
