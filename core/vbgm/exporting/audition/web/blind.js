// The listening study: pieces in a random order, known only by a letter, to be rated and ranked.

function newSheet() {
  const keys = crypto.getRandomValues(new Uint32Array(data.takes.length));
  return {
    // It starts with a letter, so that no spreadsheet takes it for a number.
    id: `s${crypto.getRandomValues(new BigUint64Array(1))[0].toString(36)}`,
    musician: false,
    pieces: data.takes.map((_, take) => ({ take })).sort((a, b) => keys[a.take] - keys[b.take]),
  };
}

// Answers survive a reload, but not the tab, so the next listener starts afresh in another order.
function withStorage(use) {
  try {
    return use(sessionStorage);
  } catch {
    return null;
  }
}

const sheet = withStorage((storage) => JSON.parse(storage.getItem(data.page))) ?? newSheet();
const letter = (index) => String.fromCharCode(65 + (index % 26)).repeat(1 + index / 26);
const isRated = (piece) => data.questions.every(({ name }) => piece[name]);

function changed() {
  withStorage((storage) => storage.setItem(data.page, JSON.stringify(sheet)));
  byId("status").textContent = "";
  show();
}

function scale(name, title, text, highest, choose) {
  const choices = make("div", { className: "choices", role: "radiogroup", ariaLabel: title });
  for (let value = 1; value <= highest; value++) {
    const onchange = () => {
      choose(value);
      changed();
    };
    choices.append(make("label", {}, make("input", { type: "radio", name, value, onchange }), value));
  }
  const label = make("p", {}, make("b", {}, title), make("small", {}, text));
  return make("div", { className: "scale" }, label, choices);
}

function tick(name, value) {
  for (const radio of document.getElementsByName(name)) radio.checked = +radio.value === value;
}

// A place that is taken is swapped, so that no two pieces ever share one.
function rank(piece, place) {
  const holder = sheet.pieces.find((other) => other.rank === place);
  if (holder) holder.rank = piece.rank;
  piece.rank = place;
}

function show() {
  byId("name").textContent = `Piece ${letter(player.chosen)}: 1 is poor, ${data.highest} is excellent`;
  for (const { name } of data.questions) tick(name, sheet.pieces[player.chosen][name]);
  sheet.pieces.forEach((piece, index) => {
    const button = byId("pieces").children[index];
    button.classList.toggle("main", index === player.chosen);
    button.classList.toggle("rated", isRated(piece));
    button.ariaPressed = index === player.chosen;
    tick(`rank${index}`, piece.rank);
  });
}

// A spreadsheet runs a cell that starts like a formula. The apostrophe keeps it text, and
// `vbgm evaluate` takes it off again.
function cell(value) {
  const text = String(value).replace(/^(?=['=+\-@\s])/, "'");
  return `"${text.replaceAll('"', '""')}"`;
}

function save() {
  const lacking = (what, test) => {
    const letters = sheet.pieces.flatMap((piece, index) => (test(piece) ? [] : letter(index)));
    return letters.length ? `Still to ${what}: ${letters.join(", ")}. ` : "";
  };
  const left = lacking("rate", isRated) + lacking("rank", (piece) => piece.rank);
  if (left) {
    byId("status").textContent = left;
    return;
  }
  const rows = sheet.pieces.map((piece, index) => {
    const fields = {
      ...piece,
      ...JSON.parse(atob(data.takes[piece.take].sealed)),
      sheet: sheet.id,
      musician: sheet.musician ? "yes" : "no",
      heard_as: letter(index),
    };
    return data.columns.map((column) => cell(fields[column]));
  });
  // Excel reads UTF-8 only after a byte order mark.
  const text = `\ufeff${[data.columns, ...rows].join("\r\n")}\r\n`;
  const download = `ratings-${sheet.id}.csv`;
  make("a", { download, href: URL.createObjectURL(new Blob([text], { type: "text/csv" })) }).click();
  byId("status").textContent = `Thank you. Please send back ${download}, from your downloads.`;
}

const player = startPlayer(sheet.pieces.map(({ take }) => data.takes[take]));
document.title = byId("title").textContent = "Listening study";
for (const { name, title, text } of data.questions) {
  const rate = (value) => (sheet.pieces[player.chosen][name] = value);
  byId("questions").append(scale(name, title, text, data.highest, rate));
}
sheet.pieces.forEach((piece, index) => {
  const [name, place] = [`Piece ${letter(index)}`, (value) => rank(piece, value)];
  const onclick = () => player.choose(index);
  byId("pieces").append(make("button", { type: "button", ariaLabel: name, onclick }, letter(index)));
  byId("ranks").append(scale(`rank${index}`, name, "", sheet.pieces.length, place));
});
byId("musician").checked = sheet.musician;
byId("musician").onchange = ({ target }) => {
  sheet.musician = target.checked;
  changed();
};
byId("save").onclick = save;
player.addEventListener("choose", show);
player.choose(0);
