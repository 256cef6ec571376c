// The hook's own streams on the terminal, and its care of those that code uses.
'use strict';

const { emitKeypressEvents } = require('node:readline');
const { ReadStream, WriteStream } = require('node:tty');
const { settings } = require('./settings.cjs');

const { nextTick, platform, stderr, stdin, stdout } = process;
const input = new ReadStream(0);
const output = new WriteStream(1);
const write = output.write.bind(output);
process.on('SIGWINCH', () => /** @type {any} */ (output)._refreshSize());
emitKeypressEvents(stdin); // Otherwise stdin would hold on to the first readline interface for good.

/** @param {string} message */
const mark = (message) => write(settings.OPEN + message.replace(/\p{Cc}/gu, '?') + settings.CLOSE);

/** @param {string} text a command that somebody has typed */
function markTyped(text) {
  const escaped = text.replace(/[%\n\t]/g, encodeURIComponent);
  for (const piece of escaped.match(/[^]{1,1000}/gu) ?? []) mark(`I;${piece}`);
  mark('S');
}

/** Linux sees the event loop watch the terminal long after the last reader has gone. */
function markListening() {
  if (platform === 'linux') mark(stdin.readableFlowing || stdin.listenerCount('readable') ? 'Q' : 'Q;no');
}

/** Ctrl-C can stop code inside a write, after which the stream would queue all others for ever. */
function repairOutput() {
  for (const stream of /** @type {any[]} */ ([stdout, stderr, output])) {
    const idle = { writing: false, sync: false, bufferProcessing: false, length: 0, buffered: [], bufferedIndex: 0, afterWriteTickInfo: null };
    Object.assign(stream._writableState, idle);
    // The console adds this listener for the time of each write.
    for (const listener of stream.listeners('error')) {
      if (listener.name === 'noop') stream.off('error', listener);
    }
  }
}

/**
 * Takes the keyboard for the prompt, so that a reader that code has left open hears nothing.
 * @returns {() => void} gives it back
 */
function takeKeyboard() {
  // Streams call process.nextTick, which fake timers replace.
  const theirNextTick = process.nextTick;
  process.nextTick = nextTick;
  const { _handle: handle, isRaw } = /** @type {any} */ (stdin);
  if (handle?.reading) handle.readStop();
  if (handle) handle.readStart = () => 0;
  if (isRaw) handle?.setRawMode(false);
  return () => {
    if (process.nextTick === nextTick) process.nextTick = theirNextTick;
    if (stdin.destroyed) return;
    delete handle.readStart;
    if (stdin.isRaw) handle.setRawMode(true);
    if (handle.reading) handle.readStart();
  };
}

/** @typedef {{stream: import('node:events'), event: string, listener: any}} Reader */

/** @type {[import('node:events'), string][]} what a reader of stdin, such as a readline interface, listens to */
const READ_EVENTS = [[stdin, 'keypress'], [stdin, 'data'], [stdin, 'readable'], [stdin, 'end'], [stdin, 'error'], [stdout, 'resize']];
/** These listeners are Node's own, and serve every reader. */
const SHARED_LISTENERS = ['onData', 'onReadableStreamEnd'];

/** @returns {Reader[]} */
const readers = () =>
  READ_EVENTS.flatMap(([stream, event]) => [...stream.listeners(event)].map((listener) => ({ stream, event, listener })))
    .filter(({ listener }) => !SHARED_LISTENERS.includes(listener.name));

/** @param {Reader[]} spared what readers returned earlier */
function dropReaders(spared) {
  for (const { stream, event, listener } of readers()) {
    if (!spared.some((earlier) => earlier.listener === listener)) stream.off(event, listener);
  }
  if (spared.length > 0 || stdin.destroyed) return;
  stdin.pause();
  stdin.setRawMode(false);
}

module.exports = { input, output, stdin, write, mark, markTyped, markListening, repairOutput, takeKeyboard, readers, dropReaders };
