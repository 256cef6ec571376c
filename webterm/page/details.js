// The panel beside the terminal: usage and processes.
import { fill, find, list, listPorts } from './dom.js';
import { bytes, usage } from './format.js';

/** The deepest that a process is indented. */
const MOST_DEPTH = 8;

/** @param {Session} session */
export function showDetails(session) {
  const panel = find('#details');
  fill(panel, {
    ...usage(session),
    '#command': session.title,
    '#dir': session.dir,
    '#environment': session.environment,
    '#id': session.id,
  });
  listPorts(find('#ports'), session);

  /** @type {Map<number, number>} */
  const depths = new Map();
  list(find('#processes'), '#process', session.usage.processes ?? [], ({ pid }) => pid, (item, process) => {
    const depth = (depths.get(process.parent) ?? -1) + 1;
    depths.set(process.pid, depth);
    item.style.setProperty('--depth', String(Math.min(depth, MOST_DEPTH)));
    item.classList.toggle('child', depth > 0);
    item.title = process.command;
    fill(item, {
      code: process.command.replace(/^\S*\//, ''),
      '.pid': String(process.pid),
      '.size': process.suspended ? 'paused' : bytes(process.memory_bytes),
    });
  });
}
