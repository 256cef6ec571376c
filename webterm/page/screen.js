// The terminal: it draws frames in order, at the size that the session has.
import { FitAddon } from '../third_party/addon-fit/addon-fit.mjs';
import { Unicode11Addon } from '../third_party/addon-unicode11/addon-unicode11.mjs';
import { WebLinksAddon } from '../third_party/addon-web-links/addon-web-links.mjs';
import { Terminal } from '../third_party/xterm/xterm.mjs';
import { pinSavedCursor } from './savedcursor.js';
import { Viewport } from './viewport.js';

const FONT_SIZE = 13;
const LEAST_FONT_SIZE = 10;
const HEADER_BYTES = 13;
const RESET = '\x1bc\x1b[?25h';
/** The two sequences by which the session changes the size: see internal/terminal/resize.go. */
const TAKE_BACK = 7770;
const SIZE = 7771;

const DARK = {
  background: '#0d1014', foreground: '#d9dee6', cursor: '#5fd39a', cursorAccent: '#0d1014', selectionBackground: '#2f4a66',
  black: '#262c35', red: '#f47c7c', green: '#5fd39a', yellow: '#e8c06a', blue: '#74adf6', magenta: '#c9a0f5', cyan: '#62ccd6', white: '#c3cad4',
  brightBlack: '#7d8896', brightRed: '#ff9d9d', brightGreen: '#88e6b7', brightYellow: '#f5d78f',
  brightBlue: '#9cc6fb', brightMagenta: '#ddbffb', brightCyan: '#8fe0e7', brightWhite: '#f4f6f9',
};
const LIGHT = {
  background: '#ffffff', foreground: '#1f252d', cursor: '#15794c', cursorAccent: '#ffffff', selectionBackground: '#c5ddf7',
  black: '#1f252d', red: '#c2312f', green: '#15794c', yellow: '#8d6100', blue: '#1c62c4', magenta: '#8340c2', cyan: '#0d7480', white: '#c3cad4',
  brightBlack: '#66707c', brightRed: '#d8413e', brightGreen: '#1a8a57', brightYellow: '#a06f00',
  brightBlue: '#2f74d6', brightMagenta: '#9554d2', brightCyan: '#12838f', brightWhite: '#f4f6f9',
};

export class Screen {
  /** How far the frames that have arrived reach, for resuming. */
  position = 0n;
  /** Whether the output suits any size, as that of pipes does. */
  flowing = false;
  #fit = new FitAddon();
  #drawing = Promise.resolve();
  #host;
  #viewport;
  #resized = false;

  /** @param {HTMLElement} host */
  constructor(host) {
    this.#host = host;
    this.terminal = new Terminal({
      allowProposedApi: true,
      cursorInactiveStyle: 'outline',
      fontFamily: getComputedStyle(host).fontFamily,
      fontSize: FONT_SIZE,
      minimumContrastRatio: 4.5,
      scrollback: 10000,
    });
    for (const addon of [this.#fit, new Unicode11Addon(), new WebLinksAddon()]) this.terminal.loadAddon(addon);
    this.terminal.unicode.activeVersion = '11';
    this.terminal.open(host);
    this.#viewport = new Viewport(host, this.terminal);
    pinSavedCursor(this.terminal, () => !this.flowing); // On pipes it marks the unsent line, and must follow that.
    this.terminal.parser.registerOscHandler(TAKE_BACK, (lines) => {
      this.#takeBack(Number(lines));
      return true;
    });
    this.terminal.parser.registerOscHandler(SIZE, (size) => {
      const [cols, rows] = size.split(';').map(Number);
      this.terminal.resize(cols, rows);
      this.#resized = true;
      return true;
    });
    new ResizeObserver(() => this.layOut()).observe(host, { box: 'border-box' });
  }

  /** @param {boolean} dark */
  setTheme(dark) {
    this.terminal.options.theme = dark ? DARK : LIGHT;
  }

  /**
   * @param {ArrayBuffer} frame as appendFrame in session.go makes it
   * @returns {Promise<void>} settled once it is drawn
   */
  draw(frame) {
    const header = new DataView(frame);
    const [flags, cols, rows] = [header.getUint8(0), header.getUint16(1), header.getUint16(3)];
    this.position = header.getBigUint64(5);
    this.#drawing = this.#drawing.then(async () => {
      const repaint = (flags & 1) !== 0;
      this.flowing = (flags & 2) !== 0;
      if (repaint) await this.#write(RESET);
      if (repaint && this.flowing) await this.#flow();
      if (repaint && !this.flowing) this.terminal.resize(cols, rows);
      await this.#write(new Uint8Array(frame, HEADER_BYTES));
      if (repaint || this.#resized) this.layOut();
      this.#resized = false;
      this.#viewport.follow();
    });
    return this.#drawing;
  }

  /** @param {number} lines of the scrollback, which growing brings onto the screen */
  #takeBack(lines) {
    const { normal } = this.terminal.buffer;
    let top = normal.baseY;
    for (let left = lines; left > 0 && top > 0; ) {
      top--;
      if (!normal.getLine(top)?.isWrapped) left--;
    }
    this.terminal.resize(this.terminal.cols, this.terminal.rows + normal.baseY - top);
  }

  /** @param {string} text what this viewer alone has typed */
  echo(text) {
    this.#drawing = this.#drawing.then(() => this.#write(text));
  }

  /**
   * @param {string | Uint8Array} data
   * @returns {Promise<void>}
   */
  #write(data) {
    return new Promise((resolve) => this.terminal.write(data, resolve));
  }

  /** The size that would fill the window at the usual type size. */
  room() {
    const room = this.#roomAt(FONT_SIZE);
    this.layOut();
    return room;
  }

  /** @param {number} fontSize */
  #roomAt(fontSize) {
    this.terminal.options = { fontSize, lineHeight: fontSize < FONT_SIZE ? 1 : 1.1 };
    const { cols, rows } = this.#fit.proposeDimensions() ?? this.terminal;
    return { cols: Math.min(Math.max(cols, 20), 1000), rows: Math.min(Math.max(rows, 4), 500) };
  }

  /** Gives output that suits any size the window's. */
  async #flow() {
    if (!this.flowing) return;
    const { terminal } = this;
    const { cols, rows } = this.#roomAt(FONT_SIZE);
    const buffer = terminal.buffer.active;
    // xterm.js cuts off the line that has the cursor, such as a question, so the cursor steps off it.
    const midLine = cols !== terminal.cols && buffer.cursorX > 0;
    if (midLine) await this.#write('\r\n');
    terminal.resize(cols, rows);
    if (!midLine) return;
    const line = buffer.getLine(buffer.baseY + buffer.cursorY - 1);
    let end = cols;
    while (end > 0 && line?.getCell(end - 1)?.getWidth() === 1 && !line.getCell(end - 1)?.getChars()) end--;
    if (end < cols) await this.#write(`\x1b[A\x1b[${end + 1}G`);
  }

  /** Shrinks the type until the session's screen fits. Past the least size, it scrolls. */
  layOut() {
    const { terminal } = this;
    const { scrollLeft, scrollTop } = this.#host;
    this.#host.classList.remove('overflowing');
    if (this.flowing) {
      this.#drawing = this.#drawing.then(() => this.#flow());
      return;
    }
    for (let size = FONT_SIZE; size >= LEAST_FONT_SIZE; size -= 0.5) {
      const { cols, rows } = this.#roomAt(size);
      if (cols >= terminal.cols && rows >= terminal.rows) return;
    }
    this.#host.classList.add('overflowing');
    this.#host.scrollTo(scrollLeft, scrollTop);
    this.#viewport.follow();
  }
}
