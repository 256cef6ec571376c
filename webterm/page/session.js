// A session's page: its terminal, and the controls around it.
import { showDetails, showHistory } from './details.js';
import { control, fill, find } from './dom.js';
import { baseName, describe, duration, lasted, nameOf, showStatus } from './format.js';
import { addKeys } from './keys.js';
import { Link, setTitle, token } from './link.js';
import { LogLinks } from './loglinks.js';
import { showPictures } from './pictures.js';
import { Screen } from './screen.js';
import { addSearch } from './search.js';
import { followTheme } from './theme.js';

const PASTE_BYTES = 64 * 1024;
const PROBLEM_MS = 6000;
/** What a terminal sends of its own accord, about focus and the mouse. */
const REPORT = /^.\[(?:[IO]$|[M<])/;

const id = location.pathname.split('/')[2];
const hasMouse = !matchMedia('(pointer: coarse)').matches;
const screen = new Screen(find('#terminal'));
const { terminal } = screen;
const logLinks = new LogLinks(terminal);
const readOnly = control('#read-only');

/** @type {Session | undefined} */
let session;
/** @type {Command[]} */
let commands = [];
/** @type {LinkState} */
let linkState = 'connecting';
let problem = { text: '', until: 0 };
/** @type {{cols: number, rows: number} | undefined} the size that this page last gave the session */
let claimed;

const link = new Link({
  path: () => `/socket/session/${id}?from=${screen.position}`,
  onState(state) {
    linkState = state;
    render();
  },
  onMessage(message) {
    if (message.echo) screen.echo(message.echo);
    if (message.problem) problem = { text: message.problem.replace(/^./, (first) => first.toUpperCase()), until: Date.now() + PROBLEM_MS };
    if (message.missing) document.body.classList.add('missing');
    if (message.log) logLinks.setExtent(message.log);
    if (message.pictures) showPictures(id, message.pictures);
    session = message.session ?? session;
    commands = message.history ?? commands;
    render();
  },
  onFrame: (frame) => logLinks.noteFrame(frame, screen.draw(frame).then(() => link.send({ do: 'drawn' }))),
});

const canAct = () => linkState === 'open' && !readOnly.checked;

/** @returns {[text: string, tone: string]} */
function notice() {
  if (linkState !== 'open') return [linkState === 'connecting' ? 'Connecting…' : '', ''];
  if (Date.now() < problem.until) return [problem.text, 'bad'];
  if (!session) return ['', ''];
  const { label, tone } = describe(session.status);
  if (!session.live) return [`${label}${session.ended ? ` after ${duration(lasted(session))}` : ''}. The session has ended; its log is kept.`, tone];
  if (tone === 'asking' && readOnly.checked) return ['It is waiting for an answer. Turn off read-only to give one.', tone];
  if (tone === 'asking') return [session.status.hidden ? 'It is waiting for a password. The agent will not see what you type.' : 'It is waiting for an answer.', tone];
  if (readOnly.checked) return ['Read-only: your keys go nowhere.', ''];
  if (!session.takesInput) return ['This session takes no input.', ''];
  if (!session.terminal) return ['Enter sends a line, and Ctrl+D ends the input.', ''];
  return [hasMouse ? 'Type to take over. Ctrl+] moves on to the buttons.' : 'Tap the terminal to take over.', ''];
}

function render() {
  const [text, tone] = notice();
  fill(document, { '#notice': text, '#size': `${terminal.cols}×${terminal.rows}` });
  find('footer').dataset.tone = tone;
  const live = canAct() && Boolean(session?.live);
  terminal.options.disableStdin = !live;
  document.body.classList.toggle('watching', !live || !session?.takesInput);
  control('#interrupt').disabled = control('#stop').disabled = !live;
  control('#fit').disabled = !live || !session?.terminal;
  control('#reset').disabled = !canAct() || !session?.resettable;
  control('#download').disabled = linkState !== 'open' || !session;
  if (!session || linkState !== 'open') return;
  setTitle(`${nameOf(session)} · Paddock`, session.status.state === 'input' ? '● ' : '');
  fill(document, { h1: nameOf(session), '#workspace': baseName(session.workspace) });
  showStatus(find('#state'), session.status);
  showDetails(session);
  showHistory(commands);
}

const hasClaim = () => claimed?.cols === terminal.cols && claimed.rows === terminal.rows;

/** Gives the session this window's size. Merely watching never does. */
function claimSize() {
  if (!canAct() || !session?.live || !session.terminal) return;
  claimed = screen.room();
  if (!hasClaim()) link.send({ do: 'resize', ...claimed });
}

/** @param {Uint8Array<ArrayBuffer>} keys */
function type(keys) {
  for (let at = 0; at < keys.length; at += PASTE_BYTES) link.send(keys.subarray(at, at + PASTE_BYTES));
}

/**
 * @param {string} action
 * @param {string} verb
 * @param {string} effect
 */
function confirmThen(action, verb, effect) {
  const dialog = /** @type {HTMLDialogElement} */ (find('dialog'));
  fill(dialog, { h2: `${verb} ${session ? nameOf(session) : id}?`, p: effect, '#confirm': verb });
  find('#confirm').onclick = () => link.send({ do: action });
  dialog.showModal();
}

terminal.onData((keys) => {
  if (!REPORT.test(keys) && !hasClaim()) claimSize();
  type(new TextEncoder().encode(keys));
});
terminal.onBinary((keys) => type(Uint8Array.from(keys, (key) => key.charCodeAt(0))));
terminal.onResize(render);

let settling = 0;
new ResizeObserver(() => {
  clearTimeout(settling);
  settling = setTimeout(() => {
    if (hasClaim()) claimSize();
    screen.layOut();
  }, 50);
}).observe(find('.stage'));

readOnly.checked = sessionStorage.getItem('paddock-read-only') === 'true';
readOnly.addEventListener('change', () => {
  sessionStorage.setItem('paddock-read-only', String(readOnly.checked));
  render();
});
find('#fit').addEventListener('click', claimSize);
find('#interrupt').addEventListener('click', () => {
  link.send({ do: 'interrupt' });
  terminal.focus();
});
find('#stop').addEventListener('click', () => confirmThen('stop', 'Stop', 'This ends it and every process that it started. Its log is kept.'));
find('#reset').addEventListener('click', () =>
  confirmThen('reset', 'Reset', `This ends its processes and starts it again.${session?.repl ? ' Its variables are lost.' : ''}`),
);
find('#log').setAttribute('action', `/session/${id}/log`);
find('#log').addEventListener('submit', () => (control('#log input').value = token()));
find('#panel').addEventListener('click', () => find('#panel').setAttribute('aria-expanded', String(!document.body.classList.toggle('no-panel'))));

followTheme((dark) => screen.setTheme(dark));
addKeys(terminal, addSearch(terminal));
setInterval(render, 1000);
render();
if (hasMouse) terminal.focus();
