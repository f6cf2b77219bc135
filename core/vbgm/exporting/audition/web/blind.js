// The listening study: pieces in a random order, known only by a letter, to be rated and ranked.

/**
 * @typedef {object} Study
 * @property {string} page A random name, under which the browser keeps the answers.
 * @property {(TakeAudio & { sealed: string })[]} takes
 * @property {{ name: string, title: string, text: string }[]} questions
 * @property {number} highest
 * @property {string[]} columns
 */

/** @typedef {CommonData & Study} PageData */

// A sheet stays open until it is saved, even if the tab is closed. The next listener gets a new
// one.
const unfinished = keptSheets().find(({ closed }) => !closed);
const sheet = unfinished ?? newSheet();
/** @param {Piece} piece */
const isRated = (piece) => data.questions.every(({ name }) => piece[name]);
const fileName = `ratings-${sheet.id}.csv`;
const savedSheets = () => keptSheets().filter(({ saved }) => saved);
// Once the listener has been sent to something that is missing, all that is missing is marked.
let marking = false;

function changed() {
  keep(sheet);
  show();
}

/**
 * @param {string} name
 * @param {string} title
 * @param {string} text
 * @param {number} highest
 * @param {(value: number) => void} choose
 */
function scale(name, title, text, highest, choose) {
  const choices = make("div", { className: "choices", role: "radiogroup", ariaLabel: title });
  for (let value = 1; value <= highest; value++) {
    const onchange = () => {
      choose(value);
      changed();
    };
    const radio = make("input", { type: "radio", name, value: String(value), onchange });
    choices.append(make("label", {}, radio, radio.value));
  }
  const label = make("p", {}, make("b", {}, title), make("small", {}, text));
  return make("div", { className: "scale" }, label, choices);
}

/**
 * @param {string} name
 * @param {number | undefined} value
 */
function tick(name, value) {
  for (const radio of document.getElementsByName(name)) {
    if (radio instanceof HTMLInputElement) radio.checked = +radio.value === value;
  }
}

/**
 * A place that is taken is swapped, so that no two pieces ever share one.
 *
 * @param {Piece} piece
 * @param {number} place
 */
function rank(piece, place) {
  const holder = sheet.pieces.find((other) => other.rank === place);
  if (holder) holder.rank = piece.rank;
  piece.rank = place;
}

/**
 * @param {string} what
 * @param {(piece: Piece) => unknown} test
 */
function lacking(what, test) {
  const letters = sheet.pieces.flatMap((piece, index) => (test(piece) ? [] : letter(index)));
  return letters.length ? `Still to ${what}: ${letters.join(", ")}. ` : "";
}

function show() {
  const [name, following] = [letter(player.chosen), player.chosen + 1];
  byId("name").textContent = `Piece ${name}: 1 is poor, ${data.highest} is excellent`;
  byId("next").textContent =
    following < sheet.pieces.length ? `Next: piece ${letter(following)}` : "Next: rank them";
  for (const { name } of data.questions) tick(name, sheet.pieces[player.chosen][name]);
  const buttons = byId("pieces").querySelectorAll("button");
  sheet.pieces.forEach((piece, index) => {
    const button = buttons[index];
    button.classList.toggle("main", index === player.chosen);
    button.classList.toggle("rated", isRated(piece));
    button.ariaPressed = String(index === player.chosen);
    tick(`rank${index}`, piece.rank);
  });
  const chosen = buttons[player.chosen];
  byId("pieces").scrollLeft =
    chosen.offsetLeft + (chosen.offsetWidth - byId("pieces").offsetWidth) / 2;
  byId("status").textContent = lacking("rate", isRated) + lacking("rank", (piece) => piece.rank);
  byId("missing").hidden = !byId("status").textContent;
  byId("form").classList.toggle("marking", marking);
  byId("form").hidden = Boolean(sheet.closed);
  byId("thanks").hidden = !sheet.closed;
  byId("save-all").hidden = savedSheets().every(({ id }) => id === sheet.id);
}

/**
 * On a phone the player covers the top of the screen, so the element goes just below it.
 *
 * @param {Element} element
 */
function reveal(element) {
  const [box, viewer] = [element, byId("viewer")].map((each) => each.getBoundingClientRect());
  scrollBy(0, box.top - (box.left < viewer.right ? viewer.height : 0) - 12);
}

function next() {
  const last = player.chosen === sheet.pieces.length - 1;
  if (!last) {
    player.choose(player.chosen + 1);
    player.seek(0);
  }
  reveal(byId(last ? "overall" : "name"));
}

function goToMissing() {
  const unrated = sheet.pieces.findIndex((piece) => !isRated(piece));
  marking = true;
  player.choose(unrated < 0 ? player.chosen : unrated);
  const unanswered = document.querySelector(".scale:not(:has(:checked))");
  if (unanswered) reveal(unanswered);
}

function save() {
  if (byId("status").textContent) return goToMissing();
  player.pause();
  sheet.closed = sheet.saved = true;
  changed();
  download([sheet], fileName);
  reveal(byId("thanks"));
}

function startAfresh() {
  if (
    !sheet.closed &&
    !confirm("Drop the answers that have not been saved, and start a new sheet?")
  )
    return;
  sheet.closed = true;
  keep(sheet);
  scrollTo(0, 0);
  location.reload();
}

const player = startPlayer(sheet.pieces.map(({ take }) => data.takes[take]));
document.title = byId("title").textContent = "Listening study";
for (const { name, title, text } of data.questions) {
  /** @param {number} value */
  const rate = (value) => (sheet.pieces[player.chosen][name] = value);
  byId("questions").append(scale(name, title, text, data.highest, rate));
}
sheet.pieces.forEach((piece, index) => {
  const name = `Piece ${letter(index)}`;
  /** @param {number} value */
  const place = (value) => rank(piece, value);
  const onclick = () => player.choose(index);
  byId("pieces").append(
    make("button", { type: "button", ariaLabel: name, onclick }, letter(index)),
  );
  byId("ranks").append(scale(`rank${index}`, name, "", sheet.pieces.length, place));
});
const musician = byId("musician", HTMLInputElement);
musician.checked = sheet.musician;
musician.onchange = () => {
  sheet.musician = musician.checked;
  changed();
};
byId("viewer").append(byId("pieces"));
byId("resumed").hidden = !unfinished;
byId("file-name").textContent = fileName;
byId("next").onclick = next;
byId("missing").onclick = goToMissing;
byId("save").onclick = save;
byId("save-all").onclick = () => download(savedSheets(), `ratings-all-${data.page}.csv`);
byId("afresh").onclick = byId("next-listener").onclick = startAfresh;
byId("reopen").onclick = () => {
  sheet.closed = false;
  changed();
};
// Two tabs on one sheet would write over each other's answers.
addEventListener("storage", ({ key }) => key === storageKey(sheet) && location.reload());
player.addEventListener("choose", show);
player.choose(0);
