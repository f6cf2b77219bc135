// The export dialog.

/** @import { Project } from "./types.js" */
import { gainsOf, levelOf } from "./levels.js";
import { session, setup } from "./session.js";
import { onSubmit, setText, showList } from "./widgets.js";

/** @type {Record<string, Record<string, string>>} By group, what each format is to an editor. */
const FORMATS = {
  "To watch and hear": {
    video: "Video with the music",
    wav: "Music, as WAV",
    stems: "Stems: a WAV for each part",
    flac: "Music, as FLAC",
    ogg: "Music, as Ogg",
  },
  "A timeline with the stems": {
    otio: "Resolve (OTIO)",
    xml: "Premiere (XML)",
    fcpxml: "Final Cut (FCPXML)",
    mlt: "Kdenlive or Shotcut (MLT)",
  },
  "To go on with": {
    mid: "MIDI",
    musicxml: "Score (MusicXML)",
    package: "Sting, bumper, bed and outro",
    layers: "Layers for a game",
    cuesheet: "Cue sheet",
    png: "Picture of the take",
  },
};
const TIMELINES = Object.keys(FORMATS["A timeline with the stems"]);

const dialog = byId("export-dialog", HTMLDialogElement);
const boxes = new Map(
  setup.formats.map((value) => [value, make("input", { type: "checkbox", value })]),
);
for (const [group, titles] of Object.entries(FORMATS)) {
  const labels = Object.entries(titles).map(([name, title]) =>
    make("label", { className: "check" }, boxes.get(name) ?? "", title, make("small")),
  );
  byId("formats").append(make("fieldset", {}, make("legend", {}, group), ...labels));
}
// The project whose usual formats the boxes were last set to.
let setFor = "";

/** Each file of the picture, by whether it is a timeline. */
function pictureKinds() {
  const paths =
    session.take && !session.mediaOf(session.take).trouble ? session.entry?.picture : [];
  return (paths ?? []).map((path) =>
    setup.timelineSuffixes.find((suffix) => path.toLowerCase().endsWith(suffix)),
  );
}

/** @param {string} format */
function lacking(format) {
  const kinds = pictureKinds();
  if (format === "layers" && !session.take?.given.loop) return "needs the option Loop";
  if (format === "video" && !kinds.includes(undefined)) return "needs a video file";
  return TIMELINES.includes(format) && !kinds.length ? "needs a picture" : "";
}

export function showExport() {
  if (!session.take) return;
  showTake();
  // Work is shown over the picture, which the dialog covers.
  dialog.append(byId("messages"));
  dialog.showModal();
}

function showTake() {
  const { take, project } = session;
  if (!take || !project) return;
  const own = pictureKinds().find(Boolean)?.slice(1).replace("kdenlive", "mlt").replace(/d$/, "");
  for (const [format, box] of boxes) {
    if (setFor !== project.id) box.checked = ["video", "wav", own].includes(format);
    box.disabled = Boolean(lacking(format));
    box.checked &&= !box.disabled;
    setText(/** @type {HTMLElement} */ (box.nextElementSibling), lacking(format));
  }
  setFor = project.id;
  const levels = Object.keys(take.levels);
  /** @param {"solo" | "mute"} kind */
  const those = (kind) => levels.filter((part) => levelOf(take, part)[kind]).join(", ");
  const notes = [
    those("solo") && `Solo: ${those("solo")}.`,
    those("mute") && `Muted: ${those("mute")}.`,
    own && gainsOf(take).at(-1) !== 1 && "Your timeline’s own tracks keep their own levels.",
  ];
  setText(byId("export-note"), notes.filter(Boolean).join(" "));
  setText(byId("export-title"), `Export take ${take.number}`);
  showButton();
}

const ticked = () => [...boxes].flatMap(([format, box]) => (box.checked ? [format] : []));

/** A second click would write every file again. `disabled` would take the keyboard's place away. */
function showButton() {
  const tasks = [...(session.state?.tasks ?? []), ...session.waiting];
  const busy = tasks.some(({ title }) => title.startsWith("Export"));
  byId("export").ariaDisabled = String(busy || !ticked().length);
}

/** @param {Project["exports"][number]} each */
function exportRow({ folder, path, files, remarks }) {
  const base = `/api/projects/${session.project?.id}/exports/${encodeURIComponent(folder)}`;
  const links = files.map((name) =>
    make("a", { href: `${base}/${encodeURIComponent(name)}`, download: name }, name),
  );
  const where = make("p", { className: "quiet small" }, `Saved in ${path}`);
  const element = make("section", {}, make("h3", {}, folder), where, make("p", {}, ...links));
  element.append(...remarks.map((line) => make("p", { className: "warning small" }, line)));
  return { element, update() {} };
}

session.on(["state"], () => {
  const exports = session.project?.exports ?? [];
  showList(byId("exports"), exports, ({ path, files }) => path + files, exportRow);
});
session.on(["state", "take", "waiting"], () => dialog.open && showTake());
byId("formats").onchange = showButton;
onSubmit(byId("export-form"), () => {
  if (byId("export").ariaDisabled === "true") return;
  const options = { formats: ticked(), bit_depth: byId("bit-depth", HTMLSelectElement).value };
  session.inTurn("Export", (take) =>
    session.start("export", { title: `Export take ${take}`, options }, take),
  );
  byId("export").ariaDisabled = "true";
});
dialog.onclose = () => byId("screen").append(byId("messages"));
byId("show-export").onclick = showExport;
