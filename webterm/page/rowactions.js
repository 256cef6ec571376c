// A row's buttons, which copy its command, restart it and stop it, and the note on how that went.
import { fill, find } from './dom.js';
import { nameOf } from './format.js';

const COPIED_MS = 2000;

/** @type {Map<string, {text: string, tone: string}>} by session */
const notes = new Map();
/** @type {{send: (message: {do: string, id: string}) => void, render: () => void}} */
let page;

/** @param {typeof page} dashboard */
export function addActions(dashboard) {
  page = dashboard;
}

/**
 * @param {string} id
 * @param {string} text
 * @param {string} tone
 */
function note(id, text = '', tone = '') {
  if (text) notes.set(id, { text, tone });
  else notes.delete(id);
  page.render();
}

const isConnected = () => document.body.dataset.link === 'open';

/**
 * @param {Session} session
 * @param {'stop' | 'reset'} action
 */
function confirmThen(session, action) {
  const [verb, underWay, effect] =
    action === 'stop'
      ? ['Stop', 'Stopping…', 'This ends it and every process that it started. Its log is kept.']
      : ['Restart', 'Restarting…', `${session.live ? 'This ends its processes and starts it again.' : 'This runs it again.'}${session.repl ? ' Its variables are lost.' : ''}`];
  const dialog = /** @type {HTMLDialogElement} */ (find('dialog'));
  fill(dialog, { h2: `${verb} ${nameOf(session)}?`, code: session.title, p: effect, '#confirm': verb });
  find('#confirm').onclick = () => {
    if (!isConnected()) return note(session.id, 'Paddock is not answering, so nothing was done.', 'bad');
    page.send({ do: action, id: session.id });
    note(session.id, underWay, 'busy');
  };
  dialog.showModal();
}

/**
 * @param {HTMLElement} row
 * @param {Session} session
 */
export function showActions(row, session) {
  /** @type {[selector: string, label: string, possible: boolean, act: () => void][]} */
  const buttons = [
    ['.copy', 'Copy the command of', !session.repl || session.latest !== '', () => page.send({ do: 'copy', id: session.id })],
    ['.restart', 'Restart', session.resettable, () => confirmThen(session, 'reset')],
    ['.stop', 'Stop', session.live, () => confirmThen(session, 'stop')],
  ];
  for (const [selector, label, possible, act] of buttons) {
    const button = find(selector, row);
    button.title = button.ariaLabel = `${label} ${nameOf(session)}`;
    // A button that is really disabled would lose the focus.
    button.ariaDisabled = String(!possible || !isConnected());
    button.onclick = possible && isConnected() ? act : null;
  }
  if (session.whyNoReset) find('.restart', row).title = session.whyNoReset;
  const { text = '', tone = '' } = notes.get(session.id) ?? {};
  fill(row, { '.note span': text });
  find('.note', row).dataset.tone = tone;
  find('.dismiss', row).onclick = () => {
    find('.name', row).focus();
    note(session.id);
  };
}

/** @param {Outcome} outcome */
export async function showOutcome({ id, do: action, command = '', problem }) {
  if (problem) return note(id, problem.replace(/^./, (first) => first.toUpperCase()), 'bad');
  if (action !== 'copy') return note(id);
  try {
    await navigator.clipboard.writeText(command);
  } catch (error) {
    return note(id, `The browser would not copy it: ${/** @type {Error} */ (error).message}`, 'bad');
  }
  note(id, 'Copied', 'good');
  setTimeout(() => notes.get(id)?.tone === 'good' && note(id), COPIED_MS);
}

/** Gives up on the actions under way, whose outcome a new connection will not bring. */
export function abandonActions() {
  for (const [id, { tone }] of notes) {
    if (tone === 'busy') note(id, 'The connection was lost before Paddock said how this went.', 'bad');
  }
}
