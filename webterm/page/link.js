// The connection to the daemon, made again whenever it drops or falls silent.
import { showLinkState } from './outage.js';

export { setTitle } from './outage.js';

const KEY = 'paddock-token';
const LONGEST_PAUSE_MS = 2000;

// The daemon sends a heartbeat every second (socket.go). Silence is counted in turns of a
// timer, and not by the clock: a page that was asleep or busy loses one turn however long
// that lasted, and reads the messages that were waiting before the next.
const TURN_MS = 3000;
const TURNS_UNTIL_SILENT = 2;
const TURNS_UNTIL_REPLACED = 4;

// The token moves from the address, where it would be seen and shared, into
// storage that only this port's pages can read.
const address = new URL(location.href);
const given = address.searchParams.get('token');
address.searchParams.delete('token');
if (given) history.replaceState(history.state, '', address);

export const token = () => localStorage.getItem(KEY) ?? '';

/**
 * @param {string} candidate
 * @param {AbortSignal} signal
 */
async function isAccepted(candidate, signal) {
  const response = await fetch('/check', { method: 'POST', body: new URLSearchParams({ token: candidate }), signal });
  return response.ok;
}

export class Link {
  /** @type {LinkState} */
  #state = 'connecting';
  /** @type {WebSocket | undefined} */
  #socket;
  /** Aborting it ends the current connection, or the attempt at one. */
  #attempt = new AbortController();
  /** It counts the silence, or the pause before the next attempt. */
  #timer = 0;
  #failures = 0;
  #unchecked = given;

  /**
   * @param {object} page
   * @param {() => string} page.path asked for each connection
   * @param {(state: LinkState) => void} [page.onState] called at each change
   * @param {(message: Message) => void} page.onMessage
   * @param {(frame: ArrayBuffer) => void} [page.onFrame]
   */
  constructor(page) {
    this.page = page;
    // A browser may keep a page that was left, and show it again at Back.
    addEventListener('pagehide', () => {
      this.#disconnect();
      this.#enter('connecting');
    });
    addEventListener('pageshow', (event) => event.persisted && this.#connect());
    showLinkState(this.#state);
    void this.#connect();
  }

  /** @param {Uint8Array<ArrayBuffer> | {do: string, [argument: string]: unknown}} message */
  send(message) {
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(message instanceof Uint8Array ? message : JSON.stringify(message));
  }

  // A WebSocket does not say why it was refused, so the token is checked first.
  async #connect() {
    this.#disconnect();
    this.#attempt = new AbortController();
    const { signal } = this.#attempt;
    this.#countSilence(1);
    try {
      // An old link must not push out a token that works.
      if (this.#unchecked && (await isAccepted(this.#unchecked, signal))) localStorage.setItem(KEY, this.#unchecked);
      else if (!(await isAccepted(token(), signal))) return this.#retry('locked');
      this.#unchecked = null;
    } catch {
      return signal.aborted ? undefined : this.#retry('away');
    }
    const url = new URL(this.page.path(), `ws://${location.host}`);
    url.searchParams.set('heartbeat', '1');
    const socket = new WebSocket(url, ['paddock', token()]);
    socket.binaryType = 'arraybuffer';
    socket.addEventListener('message', ({ data }) => this.#receive(data), { signal });
    // A connection that merely dropped is no outage, unless the next attempt fails too.
    socket.addEventListener('close', () => this.#retry(this.#state === 'open' ? 'connecting' : 'away'), { signal });
    this.#socket = socket;
  }

  #disconnect() {
    clearTimeout(this.#timer);
    this.#attempt.abort();
    this.#socket?.close();
  }

  /** @param {string | ArrayBuffer} data */
  #receive(data) {
    this.#failures = 0;
    this.#countSilence(1);
    this.#enter('open');
    if (typeof data !== 'string') return this.page.onFrame?.(data);
    const message = JSON.parse(data);
    if (!message.heartbeat) this.page.onMessage(message);
  }

  /**
   * A silent connection is kept at first, since a frozen daemon may go on with it. One that
   * was cut while the computer slept never reports that, so in the end it is replaced.
   * @param {number} turn
   */
  #countSilence(turn) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      if (turn === TURNS_UNTIL_REPLACED) return this.#connect();
      this.#countSilence(turn + 1);
      if (turn === TURNS_UNTIL_SILENT) this.#enter('silent');
    }, TURN_MS);
  }

  /**
   * A locked page tries again too: a fresh link in any tab lets them all in.
   * @param {LinkState} state
   */
  #retry(state) {
    this.#disconnect();
    this.#timer = setTimeout(() => this.#connect(), Math.min(LONGEST_PAUSE_MS, 200 * 2 ** this.#failures++));
    this.#enter(state);
  }

  /** @param {LinkState} state */
  #enter(state) {
    if (state === this.#state) return;
    this.#state = state;
    showLinkState(state);
    this.page.onState?.(state);
  }
}
