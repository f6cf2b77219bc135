// The chosen take's commands, which follow the loop, the video's sound and the user's shell.

function showCommands() {
  const [{ loop }, take] = [player, chosenTake()];
  const bars = loop && barsIn(take, loop.start + NEAR_SECONDS, loop.end - NEAR_SECONDS);
  const span = bars && [...new Set(bars)].join("-");
  // The file that they name now holds another take.
  const shells = (!take.writtenOver && take.commands) || {};
  byId("shell").parentElement.hidden = new Set(Object.values(shells).map((each) => JSON.stringify(each))).size < 2;
  const rows = (shells[byId("shell").value] ?? []).map(({ title, line, mutedLine, barsLine }) => {
    if (barsLine && span) {
      return commandRow(`Compose bar${bars[1] > bars[0] ? "s" : ""} ${span} again`, `${barsLine} ${span}`);
    }
    if (mutedLine && !player.ownSound) return commandRow(`${title}, without the video's sound`, mutedLine);
    return commandRow(title, line);
  });
  byId("commands").replaceChildren(...rows);
}

function commandRow(title, line) {
  const code = make("code", { title: line }, line);
  const button = make("button", { type: "button", onclick: () => copy(code, button) }, "Copy");
  return make("div", { className: "command" }, make("h3", {}, title), code, button);
}

async function copy(code, button) {
  try {
    await navigator.clipboard.writeText(code.textContent);
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = "Copy"), 1500);
  } catch {
    // The browser keeps its clipboard to itself, so the user copies the selection.
    getSelection().selectAllChildren(code);
  }
}

const shellNames = Object.keys(data.takes.find((take) => take.commands)?.commands ?? {});
byId("shell").append(...shellNames.map((name) => new Option(name)));
byId("shell").onchange = showCommands;
