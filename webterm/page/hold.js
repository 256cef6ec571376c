// Holds the dashboard's rows still while somebody points at them, has selected their text or
// is asked to confirm. What the rows say is still brought up to date.
import { find } from './dom.js';

/** How long the rows stay after a finger has left, so that a second tap finds them. */
const AFTER_TOUCH_MS = 1500;

const rows = find('#workspaces');
/** @type {number | undefined} the pointer's distance from the window's top, while it is on the rows */
let pointerY;
let touchTimer = 0;

/** @returns {number | undefined} the height in the window above which nothing may move, if the rows are held */
export function heldAbove() {
  if (document.querySelector('dialog[open]')) return Infinity;
  const selection = getSelection();
  const selecting = selection?.type === 'Range' && rows.contains(selection.anchorNode);
  return pointerY ?? (selecting ? -Infinity : undefined);
}

/**
 * Keeps the rows above a line from growing or shrinking, and frees the others.
 * @param {number} line
 */
export function lockHeights(line) {
  const boxes = [...rows.querySelectorAll('tr')].map((row) => ({ row, box: row.getBoundingClientRect() }));
  for (const { row, box } of boxes) {
    row.style.height = box.bottom <= line ? `${box.height}px` : '';
    row.style.minHeight = box.top <= line ? `${box.height}px` : '';
  }
}

/**
 * @param {Place[]} shown
 * @param {Place[]} wanted
 * @param {number} line
 * @returns {Place[]} what is shown, and after it those newcomers for which there is room below the line
 */
export function hold(shown, wanted, line) {
  const present = new Set(shown.map(({ id }) => id));
  /** @param {Place} place */
  function fits({ section, group }) {
    const table = rows.querySelector(`:scope > [data-key="${CSS.escape(section)}"] table`);
    const before = [...(table?.querySelectorAll(`[data-group="${CSS.escape(group)}"]`) ?? [])].at(-1) ?? table;
    // A new workspace can go at the end, but the section of failures has to be first.
    return before ? before.getBoundingClientRect().bottom > line : section !== '';
  }
  return [...shown, ...wanted.filter((place) => !present.has(place.id) && fits(place))];
}

/** @param {() => void} onRelease called when the rows may be free to move again */
export function watchPointer(onRelease) {
  const release = () => {
    pointerY = undefined;
    onRelease();
  };
  /** @param {PointerEvent} event */
  const point = (event) => {
    clearTimeout(touchTimer);
    pointerY = event.clientY;
  };
  for (const kind of /** @type {const} */ (['pointerover', 'pointermove', 'pointerdown'])) rows.addEventListener(kind, point);
  rows.addEventListener('pointerleave', (event) => event.pointerType !== 'touch' && release());
  // A finger that scrolls is no longer a pointer, so only the touch events say when it leaves.
  for (const kind of ['touchend', 'touchcancel']) {
    rows.addEventListener(kind, (event) => {
      clearTimeout(touchTimer);
      if (/** @type {TouchEvent} */ (event).touches.length === 0) touchTimer = setTimeout(release, AFTER_TOUCH_MS);
    });
  }
  document.addEventListener('visibilitychange', release);
}
