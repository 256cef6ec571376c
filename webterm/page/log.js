// A session's whole log. The address says what to show: ?line=N&to=M&find=TEXT&case=1&regex=1.
import { control, fill, find } from './dom.js';
import { baseName, nameOf, showStatus } from './format.js';
import { Link, setTitle, token } from './link.js';
import { id, logAddress, reasonOf } from './logask.js';
import { updateFindings } from './logfindings.js';
import { counted, grouped } from './logline.js';
import { LogSearch } from './logsearch.js';
import { LogWindow } from './logwindow.js';
import { followTheme } from './theme.js';

let problem = '';
let hasBegun = false;
/** @type {Session | undefined} */
let session;

const lines = new LogWindow(render, (error) => {
  // The search box reports a query that is at fault.
  if (!lines.query) problem = reasonOf(error);
  render();
});
const search = new LogSearch(lines, (line) => open(line));

new Link({
  path: () => `/socket/log/${id}`,
  onMessage(message) {
    if (message.missing) document.body.classList.add('missing');
    session = message.session ?? session;
    if (message.log) showExtent(message.log);
    render();
  },
});

/** @param {LogExtent} extent */
function showExtent(extent) {
  problem = '';
  lines.setExtent(extent);
  updateFindings(extent);
  if (hasBegun) search.refresh();
  else showAddress();
  hasBegun = true;
}

function showAddress() {
  const parameters = new URLSearchParams(location.search);
  const [line, to] = ['line', 'to'].map((name) => Number(parameters.get(name)));
  search.restore(parameters);
  if (Number.isSafeInteger(line) && line > 0) {
    search.count();
    void lines.open(line, Math.max(line, to || line));
  } else {
    void lines.follow();
    search.start();
  }
}

/** @param {number} line */
function open(line) {
  problem = '';
  history.replaceState(null, '', logAddress({ line, ...search.query }));
  return lines.open(line);
}

function follow() {
  problem = '';
  lines.marked = { from: 0, to: 0 };
  history.replaceState(null, '', logAddress({}));
  void lines.follow();
}

/** What the log lacks, of all that was printed or of what was asked for. */
function losses() {
  const { first, last, dropped, lost, problem: trouble } = lines.extent;
  const { from } = lines.marked;
  return [
    dropped > 0 && `The first ${counted(dropped, 'byte')} were dropped for room (see log_mb), so the log begins in line ${grouped(first)}.`,
    lost > 0 && `${counted(lost, 'byte')} could not be kept on disk.`,
    trouble && `The log could not be written or read whole: ${trouble}.`,
    from > 0 && from < first && `Line ${grouped(from)} is no longer kept.`,
    from > Math.max(last, 1) && `There is no line ${grouped(from)}: the log has ${counted(last, 'line')}.`,
    problem,
  ].filter(Boolean).join(' ');
}

function render() {
  const visible = lines.visible();
  const range = visible.length ? `Lines ${grouped(visible[0])}–${grouped(visible[visible.length - 1])} of ${grouped(lines.extent.last)}` : '';
  fill(document, { '#losses': losses(), '#range': range, '#follow': session?.live ? 'Follow' : 'End' });
  find('#empty').hidden = !hasBegun || lines.extent.bytes > 0;
  find('#follow').ariaPressed = session?.live ? String(lines.following) : null;
  if (!session) return;
  setTitle(`Log of ${nameOf(session)} · Paddock`);
  fill(document, { '#name': nameOf(session), '#workspace': baseName(session.workspace), '#streams': session.terminal ? 'A terminal merges stderr into stdout.' : '' });
  showStatus(find('#state'), session.status);
}

// Links to lines of this log move the view, without loading the page again.
document.addEventListener('click', (event) => {
  const link = /** @type {Element} */ (event.target).closest('a');
  if (link?.pathname !== location.pathname || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  void open(Number(new URLSearchParams(link.search).get('line')));
  find('#view').scrollIntoView({ block: 'nearest' });
});
// The browser's own Find, Home and End would know only the lines that are loaded.
document.addEventListener('keydown', (event) => {
  if ((event.ctrlKey || event.metaKey) && event.key.toLowerCase() === 'f') {
    control('#query').focus();
    control('#query').select();
  } else if (event.target instanceof HTMLInputElement) return;
  else if (event.key === 'Home') void open(lines.extent.first);
  else if (event.key === 'End') follow();
  else return;
  event.preventDefault();
});
find('#go').addEventListener('submit', (event) => {
  event.preventDefault();
  void open(control('#line').valueAsNumber);
});
find('#start').addEventListener('click', () => open(lines.extent.first));
find('#follow').addEventListener('click', () => {
  if (lines.following && session?.live) lines.following = false;
  else follow();
  render();
});
for (const link of document.querySelectorAll('.to-session')) link.setAttribute('href', `/session/${id}`);
find('#log').setAttribute('action', `/session/${id}/log`);
find('#log').addEventListener('submit', () => (control('#log input').value = token()));

followTheme();
find('#view').focus();
