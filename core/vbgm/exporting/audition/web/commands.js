// The chosen take's commands, which follow the loop, the video's sound and the user's shell.

/** @typedef {{ title: string, line: string, mutedLine?: string, barsLine?: string }} Command */

const shell = byId("shell", HTMLSelectElement);

function showCommands() {
  const [{ loop }, take] = [player, chosenTake()];
  const bars = loop && barsIn(take, loop.start + NEAR_SECONDS, loop.end - NEAR_SECONDS);
  const span = bars && [...new Set(bars)].join("-");
  // The file that they name now holds another take.
  const shells = (!take.writtenOver && take.commands) || {};
  const wordings = new Set(Object.values(shells).map((each) => JSON.stringify(each)));
  byId("shell-label").hidden = wordings.size < 2;
  const rows = (shells[shell.value] ?? []).map(({ title, line, mutedLine, barsLine }) => {
    if (barsLine && span) {
      return commandRow(
        `Compose bar${bars[1] > bars[0] ? "s" : ""} ${span} again`,
        `${barsLine} ${span}`,
      );
    }
    if (mutedLine && !player.ownSound)
      return commandRow(`${title}, without the video's sound`, mutedLine);
    return commandRow(title, line);
  });
  byId("commands").replaceChildren(...rows);
}

/**
 * @param {string} title
 * @param {string} line
 */
function commandRow(title, line) {
  const code = make("code", { title: line }, line);
  const button = make("button", { type: "button" }, "Copy");
  button.onclick = () => copy(code, button);
  return make("div", { className: "command" }, make("h3", {}, title), code, button);
}

/**
 * @param {HTMLElement} code
 * @param {HTMLElement} button
 */
async function copy(code, button) {
  try {
    await navigator.clipboard.writeText(code.textContent);
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = "Copy"), 1500);
  } catch {
    // The browser keeps its clipboard to itself, so the user copies the selection.
    getSelection()?.selectAllChildren(code);
  }
}

const shellNames = Object.keys(data.takes.find((take) => take.commands)?.commands ?? {});
shell.append(...shellNames.map((name) => new Option(name)));
shell.onchange = showCommands;
