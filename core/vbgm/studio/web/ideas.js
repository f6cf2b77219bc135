// The prompt, and the approaches that are offered side by side.

import { choosePicture, startProject } from "./drops.js";
import { firstRequest } from "./options.js";
import { player } from "./playback.js";
import { session, setup } from "./session.js";
import { onSubmit, setText, showList } from "./widgets.js";

const prompt = byId("prompt", HTMLTextAreaElement);
// What the box was last given. If it holds anything else, that is the user's, and is left alone.
let shownPrompt = "";

/** @param {number} place From 0. */
export function chooseApproach(place) {
  const number = session.project?.approaches[place];
  if (!number) return;
  session.choose(number);
  player.play();
}

/** The approach that the current take is, or was made from. */
function currentApproach() {
  const offered = session.project?.approaches ?? [];
  let { entry } = session;
  while (entry && !offered.includes(entry.number)) {
    entry = (entry.parent ?? Infinity) < entry.number ? session.entryOf(entry.parent) : undefined;
  }
  return entry?.number;
}

/** @param {number} place */
function card(place) {
  const [kind, facts] = [make("b"), make("span", { className: "quiet small" })];
  const key = make("kbd", { ariaHidden: "true" }, String(place + 1));
  const element = make("button", { type: "button", className: "card" }, key, kind, facts);
  element.onclick = () => chooseApproach(place);
  const update = () => {
    const entry = session.entryOf(session.project?.approaches[place]);
    element.disabled = !entry;
    element.hidden = !entry && !session.state?.tasks.length;
    element.ariaPressed = String(Boolean(entry) && entry?.number === currentApproach());
    setText(kind, entry?.character ?? `Approach ${place + 1}`);
    setText(facts, entry?.facts ?? "To come");
    element.title = entry ? `${entry.character}: ${entry.facts}` : "";
  };
  return { element, update };
}

async function compose() {
  const words = prompt.value.trim();
  if (session.take) {
    const title = words ? `“${words}”` : "No prompt";
    const options = { prompt: words || "auto" };
    const same = words === session.take.given.prompt;
    if (await (same ? moreApproaches() : session.change({ title, options, approaches: true }))) {
      player.play();
    }
  } else if (session.project) {
    session.start("score", firstRequest());
  } else if (firstRequest().options?.duration) {
    startProject([]);
  } else {
    choosePicture();
  }
}

async function moreApproaches() {
  const numbers = session.project?.approaches ?? [];
  const takes = await Promise.all(numbers.map((number) => session.load(number)));
  const last = Math.max(0, ...takes.map((take) => Number(take.chosen.approach)));
  const next = Math.ceil(last / setup.approaches) * setup.approaches + 1;
  const approach = next + setup.approaches - 1 > setup.maxApproach ? 1 : next;
  return session.change({ title: "More approaches", options: { approach }, approaches: true });
}

function showPrompt() {
  const given = String(session.take?.given.prompt ?? "");
  // A prompt that was typed before the picture was dropped waits here for the first take.
  if ([shownPrompt, given].includes(prompt.value.trim())) prompt.value = shownPrompt = given;
  const lines = session.take?.report.split("\n") ?? [];
  const reading = lines.filter((line) => /^(Prompt read as|Not understood in|Seen:)/.test(line));
  setText(byId("reading"), reading.join("\n"));
  setText(byId("report"), session.take?.report ?? "");
}

session.on(["take"], showPrompt);
session.on(["state", "take"], () => {
  const places = Array.from({ length: setup.approaches }, (_, place) => place);
  showList(byId("approaches"), places, Number, card);
  byId("compose", HTMLButtonElement).disabled =
    !session.take && Boolean(session.state?.tasks.length);
});
onSubmit(byId("prompt-form"), compose);
prompt.onkeydown = (event) => {
  if (event.key !== "Enter" || event.isComposing) return;
  event.preventDefault();
  byId("compose").click();
  prompt.blur();
};
byId("more-ideas").onclick = async () => (await moreApproaches()) && player.play();
byId("new-take").onclick = async () =>
  (await session.change({ title: "New take" })) && player.play();
