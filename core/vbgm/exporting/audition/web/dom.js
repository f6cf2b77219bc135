// Small helpers that every page uses. The studio loads this file too, so it depends on no other.

/**
 * An element that the page is known to have.
 *
 * @template {Element} [Kind=HTMLElement]
 * @param {string} id
 * @param {new () => Kind} [kind] Its class, for a caller that needs more than any element has.
 * @returns {NoInfer<Kind>}
 */
function byId(id, kind) {
  const element = /** @type {Element | null} */ (document.getElementById(id));
  if (!(element instanceof (kind ?? Element))) {
    throw new Error(`The page has no ${kind?.name ?? "element"} with the id ${id}.`);
  }
  return /** @type {Kind} */ (element);
}

/**
 * A new element. Text only ever goes in as a property or a text node, so no name can become markup.
 *
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} [properties]
 * @param {...(Node | string)} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/**
 * Minutes, seconds and hundredths, such as `1:05.25`.
 *
 * @param {number} seconds
 */
function clockText(seconds) {
  const hundredths = Math.floor(seconds * 100 + 1e-6);
  const rest = ((hundredths % 6000) / 100).toFixed(2).padStart(5, "0");
  return `${Math.floor(hundredths / 6000)}:${rest}`;
}

/**
 * @param {number} value
 * @param {number} lowest
 * @param {number} highest
 */
function clamp(value, lowest, highest) {
  return Math.min(Math.max(value, lowest), highest);
}
