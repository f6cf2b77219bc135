// Listeners' answers: kept in the browser as they are given, and saved as CSV.

/**
 * One take as a listener meets it. Each rating is kept under the name of its question.
 *
 * @typedef {{ take: number, rank?: number, [question: string]: number | undefined }} Piece
 */

/**
 * @typedef {object} Sheet
 * @property {string} id
 * @property {boolean} musician
 * @property {Piece[]} pieces In the order in which they are heard.
 * @property {boolean} [closed]
 * @property {boolean} [saved]
 */

/** @param {number} index */
const letter = (index) => String.fromCharCode(65 + (index % 26)).repeat(1 + index / 26);
/** @param {Sheet} sheet */
const storageKey = (sheet) => `${data.page}/${sheet.id}`;

/** @returns {Sheet} */
function newSheet() {
  const keys = crypto.getRandomValues(new Uint32Array(data.takes.length));
  return {
    // It starts with a letter, so that no spreadsheet takes it for a number.
    id: `s${crypto.getRandomValues(new BigUint64Array(1))[0].toString(36)}`,
    musician: false,
    pieces: data.takes.map((_, take) => ({ take })).sort((a, b) => keys[a.take] - keys[b.take]),
  };
}

/**
 * A browser may refuse storage, as some do in a private window.
 *
 * @template Result
 * @param {(storage: Storage) => Result} use
 */
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

/** @param {Sheet} sheet */
function keep(sheet) {
  withStorage((storage) => storage.setItem(storageKey(sheet), JSON.stringify(sheet)));
}

/**
 * Every sheet of this study that has been begun in this browser.
 *
 * @returns {Sheet[]}
 */
function keptSheets() {
  const entries = withStorage((storage) => Object.entries(storage)) ?? [];
  return entries
    .filter(([key]) => key.startsWith(`${data.page}/`))
    .map(([, text]) => JSON.parse(text));
}

/**
 * A spreadsheet runs a cell that starts like a formula. The apostrophe keeps it text, and `vbgm
 * evaluate` takes it off again.
 *
 * @param {unknown} value
 */
function cell(value) {
  const text = String(value).replace(/^(?=['=+\-@\s])/, "'");
  return `"${text.replaceAll('"', '""')}"`;
}

/**
 * @param {Sheet[]} sheets
 * @param {string} name
 */
function download(sheets, name) {
  const rows = sheets.flatMap((sheet) =>
    sheet.pieces.map((piece, index) => {
      /** @type {Record<string, unknown>} */
      const fields = {
        ...piece,
        ...JSON.parse(atob(data.takes[piece.take].sealed)),
        sheet: sheet.id,
        musician: sheet.musician ? "yes" : "no",
        heard_as: letter(index),
      };
      return data.columns.map((column) => cell(fields[column]));
    }),
  );
  // Excel reads UTF-8 only after a byte order mark.
  const text = `\ufeff${[data.columns, ...rows].join("\r\n")}\r\n`;
  const href = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
  make("a", { download: name, href }).click();
}
