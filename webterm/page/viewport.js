// What shows of a terminal that is larger than its place on the page, and scrolling it by finger.

/** @typedef {import('../third_party/xterm/xterm.mjs').Terminal} Terminal */

export class Viewport {
  /** Whether the view goes where the cursor does. Scrolling away from the cursor ends that. */
  #following = true;
  #cursorHidden = false;
  /** The pixels of a scroll that have not yet added up to a row. */
  #remainder = 0;
  #host;
  #terminal;

  /**
   * @param {HTMLElement} host scrolls over the terminal's screen
   * @param {Terminal} terminal scrolls through its scrollback
   */
  constructor(host, terminal) {
    this.#host = host;
    this.#terminal = terminal;
    for (const final of 'hl') {
      terminal.parser.registerCsiHandler({ prefix: '?', final }, (modes) => {
        if (modes.includes(25)) this.#cursorHidden = final === 'l';
        return false;
      });
    }
    terminal.onData(() => (this.#following = true));
    terminal.buffer.onBufferChange(() => {
      this.#following = true;
      host.scrollTo(0, 0);
    });
    terminal.onSelectionChange(() => this.#revealSelection());
    host.addEventListener('wheel', (event) => this.#onWheel(event), { capture: true, passive: true });
    host.addEventListener('scroll', () => (this.#following = this.#showsCursor()));
    this.#addSwiping();
  }

  /** Brings the cursor into view, unless the user is looking elsewhere. */
  follow() {
    const { buffer, modes } = this.#terminal;
    const { type, cursorX, cursorY, viewportY, baseY } = buffer.active;
    // A program like top leaves its hidden cursor at the bottom, and has its heading at the top.
    const parked = this.#cursorHidden && (type === 'alternate' || modes.applicationCursorKeysMode);
    if (this.#following && !parked && viewportY === baseY && !this.#terminal.hasSelection()) this.#reveal(cursorX, cursorX + 1, cursorY);
  }

  /** The size of a cell, in pixels. */
  #cell() {
    const { width, height } = /** @type {Element} */ (this.#host.querySelector('.xterm-screen')).getBoundingClientRect();
    return { width: width / this.#terminal.cols, height: height / this.#terminal.rows };
  }

  #showsCursor() {
    const { cursorX, cursorY } = this.#terminal.buffer.active;
    const { scrollLeft, scrollTop, clientWidth, clientHeight } = this.#host;
    const { width, height } = this.#cell();
    const x = (Math.min(cursorX, this.#terminal.cols - 1) + 0.5) * width - scrollLeft;
    const y = (cursorY + 0.5) * height - scrollTop;
    return x >= 0 && x <= clientWidth && y >= 0 && y <= clientHeight;
  }

  /**
   * Shows some cells of a row, with as much as fits of what is before and above them.
   * @param {number} from
   * @param {number} to
   * @param {number} row
   */
  #reveal(from, to, row) {
    const host = this.#host;
    if (!host.classList.contains('overflowing')) return;
    const { width, height } = this.#cell();
    const left = Math.min((to + 1) * width - host.clientWidth, from * width);
    const top = Math.min((row + 2) * height - host.clientHeight, row * height);
    host.scrollTo(left, top);
  }

  /** A match of Find is a selection. One that the mouse is making is in view already. */
  #revealSelection() {
    const range = this.#terminal.getSelectionPosition();
    if (!range || this.#host.contains(document.activeElement)) return;
    const { start, end } = range;
    // Find scrolls through the scrollback only after it has selected.
    queueMicrotask(() => this.#reveal(start.x, end.y === start.y ? end.x : this.#terminal.cols, start.y - this.#terminal.buffer.active.viewportY));
  }

  /**
   * Whether the host is to scroll rather than the terminal, whose scrollback lies above the host's top.
   * @param {number} pixels downwards
   */
  #hostTakes(pixels) {
    const { scrollTop, scrollHeight, clientHeight } = this.#host;
    const { viewportY, baseY } = this.#terminal.buffer.active;
    if (!this.#host.classList.contains('overflowing')) return false;
    return pixels < 0 ? scrollTop > 0 : viewportY === baseY && scrollTop < scrollHeight - clientHeight - 1;
  }

  /** @param {WheelEvent} event which the terminal would keep from the host */
  #onWheel(event) {
    const sideways = event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY);
    if (sideways ? this.#host.classList.contains('overflowing') : this.#hostTakes(event.deltaY)) event.stopPropagation();
  }

  /** xterm.js does not scroll by touch. The browser sees to sideways swipes, and this to the others. */
  #addSwiping() {
    let lastY = 0;
    this.#host.addEventListener('pointerdown', (event) => (lastY = event.screenY));
    this.#host.addEventListener('pointermove', (event) => {
      if (event.pointerType !== 'touch' || !event.isPrimary) return;
      this.#scroll(lastY - event.screenY);
      lastY = event.screenY;
    });
  }

  /** @param {number} pixels downwards: through the scrollback, the screen, and then the page */
  #scroll(pixels) {
    const { viewportY, baseY } = this.#terminal.buffer.active;
    if (pixels < 0 && scrollY > 0) {
      scrollBy(0, pixels);
    } else if (this.#hostTakes(pixels)) {
      this.#host.scrollBy(0, pixels);
    } else if (pixels < 0 || viewportY < baseY) {
      const { height } = this.#cell();
      const rows = Math.trunc((this.#remainder + pixels) / height);
      this.#remainder += pixels - rows * height;
      this.#terminal.scrollLines(rows);
    } else {
      scrollBy(0, pixels);
    }
  }
}
