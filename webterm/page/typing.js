// The person's keys: sending them, noticing when some are lost, and drawing the unsent line.
// The daemon edits that line and keeps it, so what is drawn is always what Enter would send.

/** As maxPaste in typing.go. */
const MOST_BYTES = 16 * 2 ** 20;
const NAME_KEY = `paddock-keyboard ${location.pathname}`;
/** Enter, Ctrl+C, Ctrl+D and Ctrl+U, after which no line is unfinished. */
const LINE_ENDS = [13, 3, 4, 21];
/** Goes back to where the unsent line begins, and clears the screen from there. */
const ERASE = '\x1b8\x1b[J';

/** The name under which the daemon keeps this tab's line. It is stored only while the page is away, so that a duplicated tab gets its own. */
export const keyboardName = sessionStorage.getItem(NAME_KEY) ?? crypto.randomUUID();
addEventListener('pageshow', () => sessionStorage.removeItem(NAME_KEY));

export class Keyboard {
  /** Why the rest of the line is being held back, if it is. */
  broken = '';
  #screen;
  #page;
  #connected = false;
  #unanswered = 0;
  #lostKeys = false;
  #midLine = false;
  #unsent = '';
  #closed = false;
  #drawn = false;

  /**
   * @param {import('./screen.js').Screen} screen
   * @param {object} page
   * @param {import('./link.js').Link['send']} page.send
   * @param {(text: string) => void} page.onProblem gets '' when keys go through again
   */
  constructor(screen, page) {
    this.#screen = screen;
    this.#page = page;
    screen.terminal.onResize(() => this.#redraw());
    addEventListener('pagehide', () => {
      if (this.#midLine || this.#unsent || this.broken) sessionStorage.setItem(NAME_KEY, keyboardName);
    });
  }

  /** @param {Uint8Array<ArrayBuffer>} keys */
  type(keys) {
    if (keys.length > MOST_BYTES) return this.#page.onProblem('Nothing was sent: a paste can have 16 MiB at most.');
    this.#midLine = !LINE_ENDS.includes(keys[keys.length - 1]);
    if (this.#connected) {
      this.#unanswered++;
      this.#page.send(keys);
    } else {
      this.#lostKeys = true;
      this.#page.onProblem('Not sent: there is no connection.');
    }
  }

  /** @param {Uint8Array<ArrayBuffer>} bytes that the terminal sends of its own accord */
  report(bytes) {
    this.#unanswered++;
    this.#page.send(bytes);
  }

  /**
   * Lost keys are never sent later, since the program may have moved on.
   * @param {boolean} connected
   */
  setConnected(connected) {
    this.#connected = connected;
    this.#lostKeys ||= this.#unanswered > 0;
    this.#unanswered = 0;
    if (!connected || !this.#lostKeys) return;
    this.#lostKeys = false;
    this.#page.onProblem('Your last keys may not have arrived, because the connection was down.');
    if (this.#midLine) this.#page.send({ do: 'lost' });
  }

  /** @param {boolean} closed whether the session takes no input */
  setClosed(closed) {
    if (closed === this.#closed) return;
    this.#closed = closed;
    this.#redraw();
  }

  /** @param {Typing} typing */
  update({ answers, echo, unsent, broken, refused }) {
    if (answers) {
      this.#unanswered = Math.max(0, this.#unanswered - 1);
      this.#page.onProblem(refused && `Not sent: ${refused}.`);
    }
    this.broken = broken;
    this.#unsent = unsent;
    this.#redraw(echo);
  }

  /**
   * Draws a frame above the unsent line, so that output never splits that.
   * @param {ArrayBuffer} frame
   */
  drawFrame(frame) {
    if (this.#drawn) this.#screen.echo(ERASE);
    this.#drawn = false;
    const drawing = this.#screen.draw(frame);
    this.#redraw();
    return drawing;
  }

  /** @param {string} echo what has been sent */
  #redraw(echo = '') {
    const text = (this.#drawn ? ERASE : '') + echo + this.#unsentLine();
    this.#drawn = this.#unsent !== '';
    if (text) this.#screen.echo(text);
  }

  /** Makes room first, since a saved position does not follow the screen when that scrolls. */
  #unsentLine() {
    if (!this.#unsent) return '';
    const { cols, rows } = this.#screen.terminal;
    const most = Math.floor((cols * Math.max(1, rows - 3)) / 2); // A character is two cells wide at most.
    const line = this.#unsent.slice(-most - 1).replaceAll('\t', ' ');
    const text = line.length > most ? `…${line.slice(2)}` : line;
    const note = this.#closed ? ' [not sent]' : '';
    const room = Math.ceil((2 * text.length + note.length) / cols);
    return `${'\x1bD'.repeat(room)}\x1b[${room}A\x1b7\x1b[0;4m${text}\x1b[0m${note}`;
  }
}
