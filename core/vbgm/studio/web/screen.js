// Which screen is up, and what stands where there is no picture.

import { chooseCut } from "./drops.js";
import { firstRequest } from "./options.js";
import { session, setup } from "./session.js";
import { setText, showList } from "./widgets.js";

const megabytes = setup.maxUploadBytes / 1e6;
byId("limits").textContent =
  `Videos of up to ${megabytes / 1000} GB, or .otio, .xml, .fcpxml, .kdenlive and .mlt.` +
  " Nothing leaves this computer.";

/** @returns {[string, string?, (() => void)?] | null} Words, and a button with its action. */
function insteadOfPicture() {
  const { project, take, entry, state } = session;
  if (!project) return null;
  if (!project.takes.length) {
    const again = () => session.start("score", firstRequest());
    return state?.tasks.length ? [""] : ["There is no music yet.", "Compose", again];
  }
  if (!take || !entry) return [""];
  const { picture, preparing, trouble } = session.mediaOf(take);
  const names = entry.picture.map((path) => path.split(/[\\/]/).at(-1)).join(" or ");
  if (trouble === "missing") return [`${names} has been moved or deleted.`, "Find it…", chooseCut];
  if (trouble === "changed") {
    const refit = () => session.change({ title: `New cut: ${names}`, refit: true });
    return [`${names} has changed since this take was made.`, "Refit the music", refit];
  }
  if (!entry.picture.length) return [`This take is ${+take.seconds.toFixed(2)} s of music alone.`];
  if (picture) return null;
  if (preparing) return ["The picture is being prepared. You can listen already."];
  return [
    "The picture was not prepared.",
    "Try again",
    () => session.ask("Prepare it", "pictures"),
  ];
}

function show() {
  const { project, state, take } = session;
  document.body.classList.toggle("has-project", Boolean(project));
  document.body.classList.toggle("has-take", Boolean(take));
  document.title = project ? `${project.name} · vbgm studio` : "vbgm studio";
  setText(byId("project-name"), project?.name ?? "");
  byId("project-name").title = project ? `Saved in ${project.folder}` : "";
  byId("welcome").hidden = !state || Boolean(project);

  const [words, button, action] = insteadOfPicture() ?? [];
  byId("no-picture").hidden = !words;
  setText(byId("no-picture-text"), words ?? "");
  setText(byId("no-picture-action"), button ?? "");
  byId("no-picture-action").hidden = !button;
  byId("no-picture-action").onclick = action ?? null;

  byId("recent").hidden = Boolean(project) || !state?.projects.length;
  showList(
    byId("project-list"),
    state?.projects ?? [],
    ({ id }) => id,
    ({ id, name }) => ({
      element: make("li", {}, make("a", { href: `#${id}` }, name)),
      update() {},
    }),
  );
}

session.on(["state", "take"], show);
