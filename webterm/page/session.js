// A session's page: its terminal, and the controls around it.
import { showDetails } from './details.js';
import { control, fill, find } from './dom.js';
import { returnFocusTo } from './focus.js';
import { baseName, exactDuration, lasted, nameOf, showStatus } from './format.js';
import { CommandHistory } from './history.js';
import { addKeys } from './keys.js';
import { Link, setTitle, token } from './link.js';
import { LogLinks } from './loglinks.js';
import { showPictures } from './pictures.js';
import { Screen } from './screen.js';
import { addSearch } from './search.js';
import { followTheme } from './theme.js';
import { Keyboard, keyboardName } from './typing.js';

const PROBLEM_MS = 6000;
/** What a terminal sends of its own accord, about focus and the mouse. */
const REPORT = /^.\[(?:[IO]$|[M<])/;

const id = location.pathname.split('/')[2];
const hasMouse = !matchMedia('(pointer: coarse)').matches;
const screen = new Screen(find('#terminal'));
const { terminal } = screen;
const logLinks = new LogLinks(terminal);
const commands = new CommandHistory(id);
const readOnly = control('#read-only');

/** @type {Session | undefined} */
let session;
/** @type {LinkState} */
let linkState = 'connecting';
let problem = { text: '', until: 0 };
/** What to say of a stop or a reset until the daemon has answered. */
let asked = '';
/** @type {{cols: number, rows: number} | undefined} the size that this page last gave the session */
let claimed;

const link = new Link({
  path: () => `/socket/session/${id}?history=changes&from=${screen.position}&keyboard=${keyboardName}`,
  onState(state) {
    linkState = state;
    keyboard.setConnected(state === 'open');
    render();
  },
  onMessage(message) {
    if (message.typing) keyboard.update(message.typing);
    if (message.problem) showProblem(message.problem);
    if (message.missing) document.body.classList.add('missing');
    if (message.log) logLinks.setExtent(message.log);
    if (message.historyChanges) commands.update(message.historyChanges);
    if (message.pictures) showPictures(id, message.pictures);
    if (message.session || message.problem) asked = '';
    session = message.session ?? session;
    render();
  },
  onFrame: (frame) => logLinks.noteFrame(frame, keyboard.drawFrame(frame).then(() => link.send({ do: 'drawn' }))),
});

const keyboard = new Keyboard(screen, { send: (message) => link.send(message), onProblem: showProblem });

/** @param {string} text or '' to take the last one away */
function showProblem(text) {
  problem = { text: text.replace(/^./, (first) => first.toUpperCase()), until: text ? Date.now() + PROBLEM_MS : 0 };
}

const canAct = () => linkState === 'open' && !readOnly.checked;

/** @returns {[text: string, tone: string]} */
function notice() {
  if (linkState === 'open' && keyboard.broken && session?.takesInput) {
    return [`The rest of the line is held back until Enter or Ctrl+U, because a part was not sent: ${keyboard.broken}.`, 'bad'];
  }
  if (Date.now() < problem.until) return [problem.text, 'bad'];
  if (linkState !== 'open') return [linkState === 'connecting' ? 'Connecting…' : '', ''];
  if (asked) return [asked, 'busy'];
  if (!session) return ['', ''];
  const { label, tone } = session.status;
  if (!session.live) return [`${label}${session.ended ? ` after ${exactDuration(lasted(session))}` : ''}. The session has ended; its log is kept.`, tone];
  if (session.status.condition === 'stopping') return ['Stopping… If it does not end within its grace period, it is killed.', 'busy'];
  if (session.status.condition === 'restarting') return ['Restarting…', 'busy'];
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
  terminal.options.disableStdin = readOnly.checked; // Other keys that cannot be sent must be noticed.
  keyboard.setClosed(session?.takesInput === false);
  document.body.classList.toggle('watching', !live || !session?.takesInput);
  control('#interrupt').disabled = !live;
  control('#stop').disabled = !live || session?.status.condition === 'stopping';
  control('#fit').disabled = !live || !session?.terminal;
  control('#reset').disabled = !canAct() || !session?.resettable;
  find('#reset').title = session?.whyNoReset ?? '';
  control('#download').disabled = linkState !== 'open' || !session;
  if (!session || linkState !== 'open') return;
  setTitle(`${nameOf(session)} · Paddock`, session.status.state === 'input' ? '● ' : '');
  fill(document, { h1: nameOf(session), '#workspace': baseName(session.workspace), '#no-reset': session.whyNoReset ?? '' });
  showStatus(find('#state'), session.status);
  showDetails(session);
}

const hasClaim = () => claimed?.cols === terminal.cols && claimed.rows === terminal.rows;

/** Gives the session this window's size. Merely watching never does. */
function claimSize() {
  if (!canAct() || !session?.live || !session.terminal) return;
  claimed = screen.room();
  if (!hasClaim()) link.send({ do: 'resize', ...claimed });
}

/** @param {Uint8Array<ArrayBuffer>} bytes about the focus or the mouse, whose loss breaks no line */
function report(bytes) {
  if (canAct() && session?.takesInput && !keyboard.broken) keyboard.report(bytes);
}

/**
 * @param {string} action
 * @param {string} verb
 * @param {string} underWay
 * @param {string} effect
 */
function confirmThen(action, verb, underWay, effect) {
  const dialog = /** @type {HTMLDialogElement} */ (find('dialog'));
  fill(dialog, { h2: `${verb} ${session ? nameOf(session) : id}?`, p: effect, '#confirm': verb });
  find('#confirm').onclick = () => {
    showProblem(linkState === 'open' ? '' : 'Nothing was done: there is no connection.');
    if (linkState === 'open') {
      asked = underWay;
      link.send({ do: action });
    }
    render();
  };
  dialog.showModal();
}

terminal.onData((keys) => {
  const bytes = new TextEncoder().encode(keys);
  if (REPORT.test(keys)) return report(bytes);
  if (!hasClaim()) claimSize();
  keyboard.type(bytes);
  render();
});
terminal.onBinary((keys) => report(Uint8Array.from(keys, (key) => key.charCodeAt(0))));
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
find('#interrupt').addEventListener('click', () => link.send({ do: 'interrupt' }));
find('#stop').addEventListener('click', () => confirmThen('stop', 'Stop', 'Stopping…', 'This ends it and every process that it started. Its log is kept.'));
find('#reset').addEventListener('click', () =>
  confirmThen('reset', 'Reset', 'Restarting…', `This ends its processes and starts it again.${session?.repl ? ' Its variables are lost.' : ''}`),
);
find('#log').setAttribute('action', `/session/${id}/log`);
find('#log').addEventListener('submit', () => (control('#log input').value = token()));
find('#panel').addEventListener('click', () => find('#panel').setAttribute('aria-expanded', String(!document.body.classList.toggle('no-panel'))));

followTheme((dark) => screen.setTheme(dark));
addKeys(terminal, addSearch(terminal));
returnFocusTo(terminal);
setInterval(render, 1000);
render();
if (hasMouse) terminal.focus();
