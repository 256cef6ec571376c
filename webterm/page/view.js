// What the person has chosen to see: the filter, the sort, the scroll position and the focus.
// The tab keeps them while they look at another page.
import { control } from './dom.js';

const KEY = 'paddock-dashboard';
/** The columns in which the largest is of most interest. */
const AMOUNTS = ['uptime', 'cpu', 'memory'];
/** How many more a "Show more" button asks for. */
export const PAGE = 100;

/** @type {{query: Query, scroll: number, focus: string} | null} */
let saved = JSON.parse(sessionStorage.getItem(KEY) ?? 'null');
/** @type {Query} */
export const query = saved?.query ?? { filter: '', sort: '', descending: false, more: {} };

/** @param {string} text */
export function setFilter(text) {
  query.filter = text;
  if (control('#filter').value !== text) control('#filter').value = text;
  query.more = {};
}

/**
 * Sorts by a column, then the other way, then by none.
 * @param {string} column
 */
function cycleSort(column) {
  const largestFirst = AMOUNTS.includes(column);
  if (query.sort !== column) Object.assign(query, { sort: column, descending: largestFirst });
  else if (query.descending === largestFirst) query.descending = !largestFirst;
  else query.sort = '';
}

/**
 * @param {HTMLElement} head a table's, with a button for each column
 * @param {() => void} onChange
 */
export function showSort(head, onChange) {
  for (const button of head.querySelectorAll('button')) {
    const direction = query.descending ? 'descending' : 'ascending';
    /** @type {HTMLElement} */ (button.parentElement).ariaSort = query.sort === button.value ? direction : null;
    button.onclick = () => {
      cycleSort(button.value);
      onChange();
    };
  }
}

/** @returns {string} a selector for the focused control, which holds when its row moves or is made anew */
export function focusSelector() {
  const element = document.activeElement;
  const key = /** @type {HTMLElement | null | undefined} */ (element?.closest('[data-key]'))?.dataset.key;
  if (element?.id) return `#${element.id}`;
  if (!element || key === undefined) return '';
  const part = element.className ? `.${element.classList[0]}` : element.localName;
  const owner = `[data-key="${CSS.escape(key)}"]`;
  return `${owner} ${part}, ${owner}${part}`;
}

/** @param {string} selector from focusSelector */
export function restoreFocus(selector) {
  if (!selector || document.activeElement !== document.body) return;
  /** @type {HTMLElement | null} */ (document.querySelector(selector))?.focus({ preventScroll: true });
}

/** Goes back to where the person left the page. It does so once, so call it when the rows are there. */
export function restorePlace() {
  if (!saved) return;
  scrollTo(0, saved.scroll);
  restoreFocus(saved.focus);
  saved = null;
}

// The browser would restore the position too early, while the page is still empty.
history.scrollRestoration = 'manual';
control('#filter').value = query.filter;
addEventListener('pagehide', () => sessionStorage.setItem(KEY, JSON.stringify({ scroll: scrollY, focus: focusSelector(), ...saved, query })));
