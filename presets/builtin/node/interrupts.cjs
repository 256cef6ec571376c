// Ctrl-C, from the hook's start to its end.
//
// Node's watchdog is what can stop a busy script. Whenever it takes SIGINT over from a
// listener or hands it back, there is a moment in which the signal ends the process. So
// the watchdog keeps it for good, and notes one that comes while no script runs.
'use strict';

const { Script, createContext } = require('node:vm');

const { noDeprecation } = process;
process.noDeprecation = true;
const { startSigintWatchdog, stopSigintWatchdog } = /** @type {any} */ (process).binding('contextify');
process.noDeprecation = noDeprecation;

// A listener for SIGINT must not make Node take the signal from the watchdog.
const emitter = /** @type {import('node:events')} */ (process);
const preloaded = process.listeners('SIGINT');
process.removeAllListeners('SIGINT');
for (const listener of emitter.listeners('newListener')) {
  emitter.off('newListener', /** @type {any} */ (listener));
  emitter.on('newListener', (event, added) => event === 'SIGINT' || listener.call(process, event, added));
}
startSigintWatchdog();
// Libraries end the process at Ctrl-C if theirs is the only listener.
for (const listener of [() => {}, ...preloaded]) process.on('SIGINT', listener);

/** @returns {boolean} whether Ctrl-C has come since the last call, outside runInterruptibly */
function takeInterrupt() {
  startSigintWatchdog(); // Starts and stops are counted, so this pair only reads and clears the note.
  return stopSigintWatchdog();
}

const context = createContext({ action() {} });
const callAction = new Script('action()');
const runInContext = callAction.runInContext.bind(callAction);

/**
 * @param {() => void} action
 * @returns {boolean} false if Ctrl-C has stopped it
 */
function runInterruptibly(action) {
  let interrupted = false;
  // The end of the script clears the note too, so it is read first.
  context.action = () => {
    interrupted = takeInterrupt();
    if (!interrupted) action();
  };
  try {
    runInContext(context, { breakOnSigint: true });
  } catch {
    return false;
  }
  return !interrupted;
}

module.exports = { takeInterrupt, runInterruptibly };
