// A colour for each part. The NES's voices have those of the parts that they stand for.

/** @type {Record<string, string | undefined>} */
const COLOURS = {
  drums: "#9aa4b8",
  no: "#9aa4b8",
  bass: "#6fa8ff",
  tr: "#6fa8ff",
  piano: "#5fd3b3",
  p2: "#5fd3b3",
  guitar: "#b8d65c",
  strings: "#c59bff",
  lead: "#ff9270",
  p1: "#ff9270",
};

/** @param {string} part */
export const colourOf = (part) => COLOURS[part] ?? "#58b7d4";
