// The dashboard: the sessions that have just failed, and then every workspace's. The server
// searches and sorts them (overview.go), and this page lays out its answer.
import { control, fill, find, list } from './dom.js';
import { baseName } from './format.js';
import { heldAbove, hold, lockHeights, watchPointer } from './hold.js';
import { Link, setTitle } from './link.js';
import { extendTrends, showRow } from './row.js';
import { abandonActions, addActions, showOutcome } from './rowactions.js';
import { showStack } from './stack.js';
import { followTheme } from './theme.js';
import { focusSelector, PAGE, query, restoreFocus, restorePlace, setFilter, showSort } from './view.js';

/** The key of the section of sessions that have just failed. The others' is their workspace. */
const FAILED = '';

const filter = control('#filter');
/** @type {Map<string, Session>} those that are live, listed or still shown */
const sessions = new Map();
/** @type {Overview | undefined} */
let overview;
/** @type {Stack[]} */
let stacks = [];
/** @type {Place[]} */
let shown = [];
/** Whether the rows are being held still. */
let holding = false;
/** The serial numbers of the latest query, and of the one that the rows answer. */
const serial = { asked: 0, shown: -1 };
/** The waiting session that the badge went to last, and whether its row is yet to be shown. */
let step = { id: '', pending: false };

const sendQuery = () => link.send({ do: 'query', query: { ...query, serial: serial.asked } });

/** Asks anew for the person's sake, which frees the rows to move once. */
function ask() {
  serial.asked++;
  sendQuery();
}

/**
 * @param {Overview} view
 * @returns {Place[]}
 */
function placesOf({ failed, sections, headings }) {
  return [
    ...failed.map((id) => ({ section: FAILED, group: '', id })),
    ...sections.flatMap(({ workspace, ids }) => ids.map((id) => ({ section: workspace, group: sessions.get(id)?.stack ?? '', id }))),
    ...stacks.filter(({ key }) => headings.includes(key)).map(({ workspace, key }) => ({ section: workspace, group: key, id: key })),
  ];
}

/**
 * @param {HTMLElement} button
 * @param {string} key in query.more
 * @param {number} count how many sessions are left out
 * @param {string} which
 */
function offerMore(button, key, count, which) {
  // Appearing or going would push the rows below it.
  if (!holding) button.hidden = count === 0 && !query.more[key];
  fill(button, { span: count > 0 ? `${count.toLocaleString('en')} more ${which} · Show ${count > PAGE ? `the next ${PAGE}` : 'all'}` : 'Show fewer' });
  button.onclick = () => {
    query.more[key] = count > 0 ? (query.more[key] ?? 0) + PAGE : 0;
    ask();
  };
}

/**
 * @param {HTMLElement} body
 * @param {Place[]} places those of one section
 */
function showRows(body, places) {
  const rows = [...Map.groupBy(places, ({ group }) => group)].flatMap(([group, members]) => {
    const stack = stacks.find(({ key }) => key === group);
    const ids = members.map(({ id }) => id).filter((id) => sessions.has(id));
    return [...(stack ? [{ key: group, group, stack }] : []), ...ids.map((key) => ({ key, group, stack: undefined }))];
  });
  list(body, ({ stack }) => (stack ? '#group' : '#row'), rows, ({ key }) => key, (row, { key, group, stack }) => {
    row.dataset.group = group;
    if (stack) showStack(find('td', row), stack);
    else showRow(row, /** @type {Session} */ (sessions.get(key)), places[0].section === FAILED);
  });
}

/**
 * @param {HTMLElement} section
 * @param {[string, Place[]]} workspace
 */
function showSection(section, [path, places]) {
  fill(section, { h2: path === FAILED ? 'Just failed' : baseName(path), '.path': path });
  showSort(find('thead', section), ask);
  showRows(find('tbody', section), places);
  const more = overview?.sections.find(({ workspace }) => workspace === path)?.more ?? 0;
  if (path !== FAILED) offerMore(find('.more', section), path, more, 'that ended');
}

/**
 * Chooses the rows. They move freely when the person has changed the query.
 * @param {Overview} view
 */
function arrange(view) {
  const wanted = placesOf(view);
  const sameQuery = view.serial === serial.shown;
  const line = sameQuery ? heldAbove() : undefined;
  serial.shown = view.serial;
  holding = line !== undefined;
  lockHeights(line ?? -Infinity);
  const focused = sameQuery ? document.activeElement?.closest('tr')?.dataset.key : undefined;
  const keptForFocus = wanted.some(({ id }) => id === focused) ? [] : shown.filter(({ id }) => id === focused);
  shown = line === undefined ? [...wanted, ...keptForFocus] : hold(shown, wanted, line);
  const present = new Set(shown.map(({ id }) => id));
  const withheld = wanted.filter(({ id }) => !present.has(id)).length;
  const differs = shown.some(({ id, section }, i) => id !== wanted[i]?.id || section !== wanted[i].section);
  const held = holding && (differs || withheld > 0);
  fill(document, { '#held': held ? `Rows stay put while you point or select${withheld ? ` · ${withheld} more to show` : ''}` : '' });
}

/** @param {Overview} view */
function showHeader({ live, asking, failed }) {
  fill(document, {
    '#live': `${live} live`,
    '#asking': asking.length > 0 ? `${asking.length} ${asking.length === 1 ? 'needs' : 'need'} input` : '',
    '#failed': failed.length > 0 ? 'Just failed' : '',
  });
  setTitle('Paddock', asking.length > 0 ? `(${asking.length}) ` : '');
}

function render() {
  if (!overview) return;
  const focus = focusSelector();
  arrange(overview);
  list(find('#workspaces'), '#workspace', [...Map.groupBy(shown, ({ section }) => section)], ([path]) => path, showSection);
  offerMore(find('#more'), '', overview.more, 'in other workspaces');
  find('#empty').hidden = overview.kept > 0 || shown.length > 0;
  find('#no-match').hidden = overview.kept === 0 || shown.length > 0;
  showHeader(overview);
  restoreFocus(focus);
  restorePlace();
  if (step.pending && overview.serial === serial.asked) {
    step.pending = false;
    const row = document.querySelector(`tr[data-key="${CSS.escape(step.id)}"]`);
    row?.querySelector('a')?.focus({ preventScroll: true });
    row?.scrollIntoView({ block: 'center' });
  }
}

/** Goes to the row of the next session that waits, and clears a filter that hides it. */
function stepToAsking() {
  const asking = overview?.asking ?? [];
  if (asking.length === 0) return;
  step = { id: asking[(asking.indexOf(step.id) + 1) % asking.length], pending: true };
  if (!shown.some(({ id }) => id === step.id)) setFilter('');
  ask();
}

/** @param {Overview} view Call it with each, since the server has forgotten what it does not list. */
function forgetUnlisted(view) {
  const wanted = new Set([...placesOf(view), ...shown].map(({ id }) => id));
  for (const { id, live } of sessions.values()) {
    if (!live && !wanted.has(id)) sessions.delete(id);
  }
}

const link = new Link({
  path: () => '/socket/dashboard',
  onState(state) {
    if (state === 'open') sendQuery();
    else if (state !== 'silent') abandonActions();
    render();
  },
  onMessage(message) {
    for (const session of message.changed ?? []) sessions.set(session.id, session);
    if (message.outcome) void showOutcome(message.outcome);
    if (message.overview) forgetUnlisted(message.overview);
    overview = message.overview ?? overview;
    stacks = message.stacks ?? stacks;
    render();
  },
});

followTheme();
watchPointer(render);
addActions({ send: (message) => link.send(message), render });
filter.addEventListener('input', () => {
  setFilter(filter.value);
  scrollTo(0, 0);
  ask();
});
find('#asking').addEventListener('click', stepToAsking);
find('#failed').addEventListener('click', () => {
  scrollTo(0, 0);
  ask();
});
addEventListener('keydown', (event) => {
  if (event.target === filter || event.ctrlKey || event.metaKey || document.querySelector('dialog[open]')) return;
  if (event.key === 'n') stepToAsking();
  if (event.key === '/') {
    event.preventDefault();
    filter.focus();
  }
});
setInterval(() => {
  if (document.body.dataset.link !== 'open') return;
  extendTrends([...sessions.values()]);
  render();
}, 1000);
