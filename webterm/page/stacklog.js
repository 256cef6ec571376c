// A stack's combined log: the latest lines of all its services, each under its name.
import { fill, find } from './dom.js';
import { baseName } from './format.js';
import { Link, setTitle } from './link.js';
import { counted, drawLine, element, gapNote } from './logline.js';
import { showStack, stackName } from './stack.js';
import { followTheme } from './theme.js';

/** How many lines and notes the page keeps. One batch more may wait for a reader who has scrolled up. */
const WINDOW = 2000;
/** The hues of the services' names. Red is left to stderr. */
const HUES = [255, 150, 320, 85, 200, 290, 120];

const view = find('#view');
const lines = find('#lines');
/** @type {Map<string, number>} by the service's name */
const hues = new Map();
/** Whether the daemon waits to hear that the last batch was drawn. */
let owesAnswer = false;
let longestNumber = 0;
let following = true;
let lastTop = 0;

/** Only scrolling up leaves the end. A change of size does not. */
function noteScrolling() {
  const atEnd = view.scrollHeight - view.scrollTop - view.clientHeight < 2;
  following = atEnd || (following && view.scrollTop >= lastTop);
  lastTop = view.scrollTop;
}

/**
 * @param {NamedRow} row
 * @returns {HTMLElement[]} its line, after a note if others were left out before it
 */
function draw(row) {
  const log = `/session/${encodeURIComponent(row.id)}/log`;
  const line = element('div', {});
  drawLine(line, row, `${log}?line=${row.number}`);
  const source = element('span', { className: 'source', textContent: row.name, title: row.name });
  if (!hues.has(row.name)) hues.set(row.name, HUES[hues.size % HUES.length]);
  source.style.setProperty('--hue', String(hues.get(row.name)));
  line.prepend(source);
  longestNumber = Math.max(longestNumber, row.number);
  if (!row.skipped) return [line];
  const note = gapNote(`${row.name}: ${counted(row.skipped, 'line')} left out here. `);
  note.append(element('a', { href: `${log}?line=${row.number - row.skipped}&to=${row.number - 1}`, textContent: 'Open its log' }));
  return [note, line];
}

/** @param {HTMLElement[]} elements */
function append(elements) {
  noteScrolling();
  lines.append(...elements);
  lines.style.setProperty('--digits', String(Math.max(3, String(longestNumber).length)));
  owesAnswer = true;
  settle();
}

/**
 * Keeps the window within its bound, and asks for more. Nothing is taken from under a reader
 * who has scrolled up: once the window is full, the page pauses until they are back at the end.
 */
function settle() {
  if (following) {
    while (lines.childElementCount > WINDOW) {
      lines.children[0].remove();
      find('#trimmed').hidden = false;
    }
    view.scrollTop = view.scrollHeight;
    lastTop = view.scrollTop;
  }
  const paused = lines.childElementCount > WINDOW;
  const away = paused ? 'Paused until you return to the end' : 'Newer lines are below';
  fill(document, { '#position': following ? 'Following' : away });
  if (owesAnswer && !paused) {
    owesAnswer = false;
    link.send({ do: 'drawn' });
  }
}

/** @param {NamedRow[]} rows from before this connection */
function begin(rows) {
  lines.replaceChildren();
  find('#trimmed').hidden = true;
  find('#problem').hidden = true;
  append([...rows.flatMap(draw), element('h2', { className: 'divider', textContent: `New lines since ${new Date().toLocaleTimeString()}` })]);
}

/** @param {Stack} stack */
function showHeading(stack) {
  showStack(find('#stack'), stack);
  fill(document, { '#workspace': baseName(stack.workspace) });
  setTitle(`${stackName(stack)} · ${baseName(stack.workspace)} · Paddock`);
  lines.style.setProperty('--name-length', String(Math.max(...stack.services.map(({ name }) => name.length))));
}

followTheme();
const link = new Link({
  path: () => `/socket${location.pathname}`,
  onMessage({ stack, earlier, rows, problem, missing }) {
    if (stack) showHeading(stack);
    if (earlier) begin(earlier);
    if (rows) append(rows.flatMap(draw));
    if (problem) Object.assign(find('#problem'), { textContent: problem, hidden: false });
    if (missing !== undefined) document.body.classList.toggle('missing', missing);
  },
});
view.addEventListener('scroll', () => {
  noteScrolling();
  settle();
});
new ResizeObserver(settle).observe(view);
find('#follow').addEventListener('click', () => {
  following = true;
  settle();
});
