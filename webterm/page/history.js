// A session's history, newest first. An entry opens to show its whole code.
import { fill, find, list } from './dom.js';
import { duration, exactDuration, lasted } from './format.js';
import { token } from './link.js';
import { grouped } from './logline.js';

const COPIED_MS = 1500;
const IN_USE = 'li:has([open]), li:focus-within';
const MARKS = { reset: 'Reset', restart: 'Started again' };

/** @param {number} count */
const inBytes = (count) => `${count.toLocaleString('en')} bytes`;

export class CommandHistory {
  /** @type {Map<number, Command>} */
  #commands = new Map();
  #list = find('#history');
  #path;

  /** @param {string} id the session's */
  constructor(id) {
    this.#path = `/session/${id}`;
    setInterval(() => this.#showRunningTimes(), 1000);
  }

  /** @param {HistoryChanges} changes */
  update({ numbers, changed, cut }) {
    for (const command of changed) this.#commands.set(command.number, command);
    // An entry that somebody is reading stays, even when the session has forgotten it.
    const kept = new Set(numbers);
    for (const item of this.#list.querySelectorAll(IN_USE)) kept.add(Number(item.getAttribute('data-key')));
    for (const number of this.#commands.keys()) {
      if (!kept.has(number)) this.#commands.delete(number);
    }
    const newestFirst = [...this.#commands.values()].sort((a, b) => b.number - a.number);
    const restorePlace = this.#holdPlace();
    list(this.#list, '#entry', newestFirst, ({ number }) => number, (item, command) => {
      if (!changed.includes(command)) return;
      if (!item.dataset.tone) this.#prepare(item, command);
      this.#showOutcome(item, command);
    });
    find('#history-cut').hidden = !cut;
    restorePlace();
  }

  /**
   * New entries come in above, and must not push away one that is in view and in use.
   * @returns {() => void} scrolls that entry back to where it is now
   */
  #holdPlace() {
    const item = [...this.#list.querySelectorAll(IN_USE)].find((candidate) => {
      const { top, bottom } = candidate.getBoundingClientRect();
      return bottom > 0 && top < innerHeight;
    });
    if (!item) return () => {};
    const { top } = item.getBoundingClientRect();
    return () => {
      // In a narrow window the panel does not scroll, and the page does.
      for (const scroller of [find('#details'), window]) scroller.scrollBy(0, item.getBoundingClientRect().top - top);
    };
  }

  /**
   * Fills in what never changes.
   * @param {HTMLElement} item
   * @param {Command} command
   */
  #prepare(item, command) {
    const { text, more, follows } = command;
    fill(item, { 'summary code': more ? `${text}…` : text, '.by': command.typed ? 'typed' : '' });
    find('.command', item).hidden = !text && !more;
    const mark = find('.mark', item);
    mark.hidden = !follows;
    if (follows) {
      mark.textContent = `${MARKS[follows]} at ${new Date(command.started).toLocaleTimeString()}`;
      // A reset has its own line in the log, just before what follows it.
      mark.setAttribute('href', `${this.#path}/log?line=${follows === 'reset' ? command.line - 1 : command.line}`);
    }
    find('details', item).addEventListener('toggle', () => void this.#loadCode(item, command));
    find('.copy', item).addEventListener('click', () => void copy(item));
  }

  /**
   * @param {HTMLElement} item
   * @param {Command} command
   */
  #showOutcome(item, command) {
    const { label, tone } = command.status;
    const { firstLine, lastLine } = command;
    item.dataset.tone = tone;
    fill(item, { '.outcome': label, '.took': (command.ended ? exactDuration : duration)(lasted(command)) });
    const lines = find('.lines', item);
    lines.hidden = Boolean(command.ended) && !firstLine;
    if (firstLine) {
      lines.textContent = firstLine === lastLine ? `line ${grouped(firstLine)}` : `lines ${grouped(firstLine)}–${grouped(lastLine ?? firstLine)}`;
      lines.setAttribute('href', `${this.#path}/log?line=${firstLine}&to=${lastLine}`);
    } else {
      lines.textContent = `from line ${grouped(command.line)}`;
      lines.setAttribute('href', `${this.#path}/log?line=${command.line}`);
    }
  }

  #showRunningTimes() {
    if (document.body.dataset.link !== 'open') return;
    for (const command of this.#commands.values()) {
      if (!command.ended) fill(find(`[data-key="${command.number}"]`, this.#list), { '.took': duration(lasted(command)) });
    }
  }

  /**
   * Until the code has come, there is nothing to copy. After a failure, opening the entry tries again.
   * @param {HTMLElement} item
   * @param {Command} command
   */
  async #loadCode(item, command) {
    const button = find('.copy', item);
    if (!button.hidden || !item.querySelector('[open]')) return;
    try {
      const response = await fetch(`${this.#path}/history/${command.number}`, { method: 'POST', body: new URLSearchParams({ token: token() }) });
      if (response.status === 404) return fill(item, { '.lack': 'This code is no longer kept.' });
      /** @type {{code: string, whole: boolean}} */
      const { code, whole } = await response.json();
      const kept = inBytes(new TextEncoder().encode(code).length);
      const of = command.bytes ? ` of ${inBytes(command.bytes)}` : '';
      fill(item, { pre: code, '.lack': whole ? '' : `Only the first ${kept}${of} were kept.` });
      button.hidden = false;
    } catch {
      fill(item, { '.lack': 'The code could not be loaded. Open the entry again to retry.' });
    }
  }
}

/** @param {HTMLElement} item */
async function copy(item) {
  const outcome = await navigator.clipboard.writeText(find('pre', item).textContent).then(() => 'Copied', () => 'Cannot copy');
  fill(item, { '.copy': outcome });
  setTimeout(() => fill(item, { '.copy': 'Copy' }), COPIED_MS);
}
