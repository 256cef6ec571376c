// One session's row on the dashboard.
import { fill, find, listPorts } from './dom.js';
import { baseName, duration, lasted, nameOf, showStatus, usage } from './format.js';
import { showActions } from './rowactions.js';

/** How many seconds of CPU use a trend shows. */
const TREND_SECONDS = 30;

/** @type {Map<string, number[]>} */
let trends = new Map();

/** @param {Session[]} sessions Call it once a second. */
export function extendTrends(sessions) {
  const live = sessions.filter((session) => session.live);
  trends = new Map(live.map(({ id, usage }) => [id, [...(trends.get(id) ?? []), usage.cpu_percent].slice(-TREND_SECONDS)]));
}

/** @param {number[]} percents */
function trendPoints(percents) {
  if (percents.every((percent) => percent < 1)) return '';
  const top = Math.max(50, ...percents);
  return percents.map((percent, i) => `${2 * (TREND_SECONDS - percents.length + i + 1)},${(17 - (16 * percent) / top).toFixed(1)}`).join(' ');
}

/**
 * Is like fill, but spares the text in which a selection begins or ends.
 * @param {HTMLElement} row
 * @param {Record<string, string>} texts
 */
function fillUnselected(row, texts) {
  const selection = getSelection();
  const ends = selection?.type === 'Range' ? [selection.anchorNode, selection.focusNode] : [];
  fill(row, Object.fromEntries(Object.entries(texts).filter(([part]) => !ends.some((end) => find(part, row).contains(end)))));
}

/**
 * @param {HTMLElement} row
 * @param {Session} session
 * @param {boolean} apart whether the row is outside its workspace's section
 */
export function showRow(row, session, apart) {
  row.classList.toggle('asking', session.status.state === 'input');
  row.classList.toggle('ended', !session.live);
  const name = nameOf(session);
  const restarts = session.status.restarts;
  // A narrow row cuts the last of these first.
  const tags = [
    apart && `in ${baseName(session.workspace)}`,
    session.repl && name !== session.title && session.title,
    restarts && `restarted ${restarts}×`,
    session.ended && `ended ${duration(lasted({ started: session.ended })).split(' ')[0]} ago`,
    name !== session.id && session.id,
  ];
  fillUnselected(row, {
    ...usage(session),
    '.name': name,
    '.tags': tags.filter(Boolean).join(' · '),
    '.command': session.repl ? session.latest : session.title,
    '.question': session.question,
  });
  find('.name', row).setAttribute('href', `/session/${encodeURIComponent(session.id)}`);
  find('polyline', row).setAttribute('points', trendPoints(trends.get(session.id) ?? []));
  showStatus(find('.badge', row), session.status);
  listPorts(find('.ports', row), session);
  showActions(row, session);
}
