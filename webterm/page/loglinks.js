// The ways from a session's terminal to its log: a notice while the terminal lacks some of
// the output, and the log's own count of matches under Find.
import { control, fill, find } from './dom.js';
import { logAddress, reasonOf } from './logask.js';
import { counted } from './logline.js';
import { Matches } from './logmatches.js';

/** The terminal gets this long to draw what the log has, before it is said to lack it. */
const DRAWING_MS = 500;
const TYPING_PAUSE_MS = 200;

/**
 * @param {import('../third_party/xterm/xterm.mjs').Terminal} terminal
 * @returns {{lines: number, characters: number}} as printed, before any wrapping
 */
function contentsOf({ buffer: { normal } }) {
  const held = { lines: 0, characters: 0 };
  for (let y = 0; y < normal.length; y++) {
    const row = normal.getLine(y);
    const { length } = row?.translateToString(true) ?? '';
    held.characters += length + 1;
    if (!row?.isWrapped && (length > 0 || y <= normal.baseY + normal.cursorY)) held.lines++;
  }
  return held;
}

export class LogLinks {
  /** @type {LogExtent} */
  #extent = { first: 1, last: 0, bytes: 0, dropped: 0, lost: 0, revision: 0 };
  /** @type {Matches | undefined} */
  #matches;
  #frames = 0;
  #redrawn = false;
  #drawn = Promise.resolve();
  #checking = false;

  /** @param {import('../third_party/xterm/xterm.mjs').Terminal} terminal */
  constructor(terminal) {
    this.terminal = terminal;
    for (const link of document.querySelectorAll('.to-log')) link.setAttribute('href', logAddress({}));
    let typing = 0;
    for (const event of ['input', 'focus']) {
      find('#query').addEventListener(event, () => {
        this.#matches?.stop();
        this.#showCount('Searching the log…');
        clearTimeout(typing);
        typing = setTimeout(() => this.#search(), TYPING_PAUSE_MS);
      });
    }
  }

  /** @param {LogExtent} extent */
  setExtent(extent) {
    this.#extent = extent;
    void this.#check();
    const matches = this.#matches;
    if (find('#search').hidden) matches?.stop();
    else if (matches && !matches.stopped) matches.refresh().catch((error) => this.#fail(error));
  }

  /**
   * @param {ArrayBuffer} frame whose first bit marks a repaint
   * @param {Promise<void>} drawn
   */
  noteFrame(frame, drawn) {
    const isRepaint = (new DataView(frame).getUint8(0) & 1) !== 0;
    this.#redrawn ||= isRepaint && this.#frames > 0;
    this.#frames++;
    this.#drawn = drawn;
    if (isRepaint || !find('#partial').hidden) void this.#check();
  }

  async #check() {
    if (this.#checking) return;
    this.#checking = true;
    const [extent, frames] = [this.#extent, this.#frames];
    await new Promise((resolve) => setTimeout(resolve, DRAWING_MS));
    await this.#drawn;
    this.#checking = false;
    if (this.#frames > 0 && this.terminal.buffer.active.type === 'normal') this.#showPartial(extent);
    if (extent !== this.#extent || frames !== this.#frames) void this.#check();
  }

  /** @param {LogExtent} extent */
  #showPartial({ last, bytes }) {
    const { buffer, rows, options } = this.terminal;
    const held = contentsOf(this.terminal);
    const isFull = buffer.normal.length >= rows + (options.scrollback ?? 0);
    // A character takes at most four bytes.
    const isPartial = isFull || held.lines < last || 4 * held.characters < bytes;
    const what = this.#redrawn ? 'The terminal had to be redrawn, and holds only the end of the output.' : 'The terminal holds only the end of the output.';
    find('#partial').hidden = !isPartial;
    fill(document, { '#partial span': what, '#partial a': `Open the log (${counted(last, 'line')})` });
  }

  #search() {
    const query = { find: control('#query').value };
    if (!query.find) return;
    const matches = new Matches(query, () => this.#extent, () => matches.stopped || this.#showCount(`Whole log: ${matches.describe()}`));
    this.#matches = matches;
    matches.refresh().catch((error) => this.#fail(error));
  }

  /** @param {unknown} error */
  #fail(error) {
    if (reasonOf(error)) this.#showCount(`The log was not searched. ${reasonOf(error)}`);
  }

  /** @param {string} text */
  #showCount(text) {
    const { value } = control('#query');
    Object.assign(find('#in-log'), { hidden: !value, href: logAddress({ find: value }), textContent: text });
  }
}
