// Files that are dropped or chosen: what each is for, and its way to the server.

import { send, upload } from "./api.js";
import { withProgress } from "./messages.js";
import { firstRequest, setOption } from "./options.js";
import { session, setup } from "./session.js";

/** @typedef {{ name: string, file: File }} Dropped The name has any folder that was dropped. */

// Anything else is taken for a picture, and the server says so if it is not.
/** @type {[string, RegExp][]} */
const OPTION_FOR_NAME = [
  ["theme", /\.cue\.json$/i],
  ["tune", /\.(midi?|kar|rmi|musicxml|mxl|mscz|mscx)$/i],
  ["like", /\.(wav|mp3|flac|aiff?|m4a|aac|ogg|oga|opus|wma|caf)$/i],
  ["hits", /\.(csv|tsv|txt|edl|srt|vtt|json)$/i],
];

/** @param {Dropped[]} files */
function copy(files) {
  const total = files.reduce((sum, { file }) => sum + file.size, 0);
  const what = files.length > 1 ? `${files.length} files` : files[0].name;
  return withProgress(`Reading ${what}`, async (report, signal) => {
    const large = files.find(({ file }) => file.size > setup.maxUploadBytes);
    if (large)
      throw new Error(`${large.name} is past the limit of ${setup.maxUploadBytes / 1e9} GB`);
    const drop = crypto.randomUUID().replaceAll("-", "");
    let done = 0;
    for (const { name, file } of files) {
      await upload(drop, name, file, (bytes) => report((done + bytes) / (total || 1)), signal);
      done += file.size;
    }
    return drop;
  });
}

/**
 * The option that a file is for, if it is not a picture.
 *
 * @param {Dropped} dropped
 */
async function optionFor({ name, file }) {
  const head = await file.slice(0, 4096).text();
  if (/\.ogg$/i.test(name) && head.includes("theora")) return undefined;
  const isScore = /\.xml$/i.test(name) && head.includes("<score-");
  return isScore ? "tune" : OPTION_FOR_NAME.find(([, pattern]) => pattern.test(name))?.[0];
}

/**
 * @param {string} option
 * @param {Dropped} dropped
 */
async function giveFile(option, dropped) {
  const drop = await copy([dropped]);
  if (drop) await setOption(option, { drop }, dropped.name);
}

/** @param {Dropped[]} files */
function nameOf(files) {
  /** @param {string[]} suffixes */
  const ending = (suffixes) =>
    files.find(({ name }) => suffixes.some((suffix) => name.toLowerCase().endsWith(suffix)));
  return (ending(setup.timelineSuffixes) ?? ending(setup.videoSuffixes) ?? files[0]).file.name;
}

/** @param {Dropped[]} files With none, the music has the duration that is among the options. */
export async function startProject(files) {
  const picture = files.length ? await copy(files) : "";
  if (picture === undefined) return;
  try {
    location.hash = (await send("projects", { ...firstRequest(), picture })).project;
  } catch (error) {
    session.fail(files.length ? `Open ${nameOf(files)}` : "Compose", error);
  }
}

/** @param {Dropped[]} files */
async function refit(files) {
  const picture = await copy(files);
  if (picture) await session.change({ title: `New cut: ${nameOf(files)}`, picture });
}

/** @param {Dropped[]} files */
async function receive(files) {
  const options = await Promise.all(files.map(optionFor));
  // Sound files that come with a timeline are its media.
  if (options.every(Boolean)) {
    for (const [index, file] of files.entries()) await giveFile(String(options[index]), file);
  } else if (session.take) {
    const dialog = byId("cut-dialog", HTMLDialogElement);
    byId("cut-title").textContent = `Is ${nameOf(files)} a new cut?`;
    dialog.returnValue = "";
    dialog.onclose = () => {
      if (dialog.returnValue) (dialog.returnValue === "cut" ? refit : startProject)(files);
    };
    dialog.showModal();
  } else {
    await startProject(files);
  }
}

/**
 * @param {(files: Dropped[]) => void} use
 * @param {boolean} multiple
 */
function choose(use, multiple) {
  const input = byId("file-input", HTMLInputElement);
  Object.assign(input, { value: "", multiple });
  chosen = use;
  input.click();
}

export const chooseCut = () => choose(refit, true);
export const choosePicture = () => choose(receive, true);
/** @param {string} option */
export const chooseFile = (option) => choose(([file]) => giveFile(option, file), false);

/**
 * @param {FileSystemEntry} entry
 * @returns {Promise<Dropped[]>}
 */
async function filesIn(entry) {
  if (entry.name.startsWith(".")) return [];
  if (entry.isFile) {
    const own = /** @type {FileSystemFileEntry} */ (entry);
    return [{ name: entry.fullPath.slice(1), file: await new Promise(own.file.bind(own)) }];
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  const files = [];
  // A folder is read a hundred names at a time.
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const entries = await new Promise(reader.readEntries.bind(reader));
    if (!entries.length) return files;
    for (const each of entries) files.push(...(await filesIn(each)));
  }
}

/** @param {DataTransferItem} item */
function dropped(item) {
  const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
  return entry?.isDirectory ? filesIn(entry) : file ? [{ name: file.name, file }] : [];
}

/** @type {(files: Dropped[]) => void} */
let chosen = receive;
byId("file-input").onchange = () => {
  const files = [...(byId("file-input", HTMLInputElement).files ?? [])];
  const use = chosen;
  chosen = receive;
  if (files.length) use(files.map((file) => ({ name: file.name, file })));
};
byId("choose").onclick = choosePicture;
byId("new-cut").onclick = chooseCut;

const cover = byId("drop-cover");
addEventListener("dragover", (event) => {
  if (!event.dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  cover.hidden = false;
  byId("drop-text").textContent = session.take
    ? "Drop a new cut, a tune, a temp track, a theme or markers"
    : "Drop a video or a timeline";
});
cover.ondragleave = cover.onclick = () => (cover.hidden = true);
addEventListener("drop", async (event) => {
  if (!event.dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  cover.hidden = true;
  const files = (await Promise.all([...event.dataTransfer.items].map(dropped))).flat();
  if (files.length) receive(files);
});
