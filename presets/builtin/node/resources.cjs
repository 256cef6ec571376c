// How to end each kind of asynchronous resource, by its type in async_hooks.
//
// Most are silenced, so that the code that waits for them never resumes. A socket fails
// instead, because a pool that outlives the command must learn that it has gone.
'use strict';

const { clearImmediate, clearTimeout } = require('node:timers');

/**
 * @typedef {object} Circumstances
 * @property {boolean} retry the resource was made after the interrupt
 * @property {boolean} importing a module is loading, and would never load again if its reads were silenced
 * @typedef {(resource: any, circumstances: Circumstances) => any} Ending
 */

const ignore = () => {};
/** @type {unknown[]} Node complains of a file that it closes as garbage. */
const abandonedFiles = [];

/** @param {any} object @param {string} name @returns {any} what Node keeps under its symbol of that name */
function hidden(object, name) {
  const key = Object.getOwnPropertySymbols(object).find((symbol) => symbol.description === name);
  return key && object[key];
}

/** @param {any} handle @returns {any} the socket, server, child or watcher that a handle serves */
const userOf = (handle) => hidden(handle, 'owner_symbol');

/** @param {any} emitter */
const silence = (emitter) => emitter?.removeAllListeners().on('error', ignore);

/** @type {Ending} */
function endTimer(timer) {
  // One timer serves the time limits of every fetch, whichever command was first to need it.
  if (timer.hasRef() || timer._onTimeout?.name !== 'onTick') clearTimeout(timer);
}

/** @type {Ending} Paddock ends the process itself. */
function endChild(handle) {
  const child = silence(userOf(handle));
  child?.unref();
  for (const stream of child?.stdio ?? []) silence(stream)?.destroy();
}

/** @type {Ending} */
function endSocket(resource, { retry }) {
  const socket = userOf(resource.handle ?? resource); // An HTTP agent wraps a handle that it uses again.
  if (retry) silence(socket);
  socket?._httpMessage?.on('error', ignore);
  socket?.on('error', ignore).destroy(new global.Error('Interrupted'));
}

/** @type {Ending} */
function endListener(handle) {
  const listener = silence(userOf(handle));
  if (listener?.stop) listener.stop();
  else listener?.close();
}

/** @type {Ending} */
function endCompression(handle) {
  const stream = silence(userOf(handle));
  if (stream.cb) stream.cb = ignore; // This is the callback of a call such as zlib.gzip.
  stream.destroy();
}

/** @type {Ending} */
function endRequest(request) {
  // A write may belong to an earlier command's stream, which would wait for it for ever.
  if (!/\bwritten\b/.test(String(request.oncomplete))) request.oncomplete = ignore;
}

/** @type {Ending} Node settles whichever promise the request holds when it completes. */
function endFilePromise(request, { importing }) {
  if (importing) return;
  request.promise = new Promise(ignore);
  request.promise.then((/** @type {any} */ result) => result?.getAsyncId && abandonedFiles.push(result), ignore);
}

/** @type {Record<string, Ending | undefined>} */
const endings = {
  Timeout: endTimer,
  Immediate: (immediate) => clearImmediate(immediate),
  PROCESSWRAP: endChild,
  Worker: (worker) => silence(worker).terminate(),
  TCPWRAP: endSocket,
  PIPEWRAP: endSocket,
  TCPSERVERWRAP: endListener,
  PIPESERVERWRAP: endListener,
  UDPWRAP: endListener,
  FSEVENTWRAP: endListener,
  STATWATCHER: endListener,
  ZLIB: endCompression,
  FSREQCALLBACK: endRequest,
  GETADDRINFOREQWRAP: endRequest,
  GETNAMEINFOREQWRAP: endRequest,
  QUERYWRAP: endRequest,
  FSREQPROMISE: endFilePromise,
  FILEHANDLE: (file) => file.fd >= 0 && abandonedFiles.push(file),
};

/** @param {string} type @returns {Ending | undefined} */
function endingOf(type) {
  // The jobs of the crypto module have a type each.
  return endings[type] ?? (/^(?!HTTP)[A-Z0-9]+REQUEST$/.test(type) ? (job) => (job.ondone = ignore) : undefined);
}

module.exports = { endingOf, hidden };
