// Small things that several parts of the page need.

/** @param {string} text */
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/**
 * @template Item
 * @typedef {{ element: HTMLElement, update: (item: Item) => void }} Row
 */

/** @type {WeakMap<HTMLElement, Map<unknown, Row<never>>>} */
const lists = new WeakMap();

/**
 * Make an element's children match some items. A row that stays keeps its focus, and any drag.
 *
 * @template Item
 * @param {HTMLElement} parent
 * @param {Item[]} items
 * @param {(item: Item) => unknown} keyOf
 * @param {(item: Item) => Row<Item>} build
 */
export function showList(parent, items, keyOf, build) {
  const old = /** @type {Map<unknown, Row<Item>> | undefined} */ (lists.get(parent));
  const keyed = new Map(items.map((item) => [keyOf(item), item]));
  const rows = new Map([...keyed].map(([key, item]) => [key, old?.get(key) ?? build(item)]));
  for (const [key, row] of old ?? []) if (!rows.has(key)) row.element.remove();
  let next = parent.firstElementChild;
  for (const [key, { element, update }] of rows) {
    if (element === next) next = next.nextElementSibling;
    else parent.insertBefore(element, next);
    update(/** @type {Item} */ (keyed.get(key)));
  }
  lists.set(parent, rows);
}

/**
 * Set a text only if it differs, or a screen reader would say it again.
 *
 * @param {HTMLElement} element
 * @param {string} text
 */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/**
 * @param {HTMLElement} form
 * @param {() => void} action
 */
export function onSubmit(form, action) {
  form.onsubmit = (event) => {
    event.preventDefault();
    action();
  };
}

/**
 * How many of some numbers, which are in order, are at most a value.
 *
 * @param {number[]} sorted
 * @param {number} value
 */
export function countUpTo(sorted, value) {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (sorted[middle] <= value) low = middle + 1;
    else high = middle;
  }
  return low;
}
