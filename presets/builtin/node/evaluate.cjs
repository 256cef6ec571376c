// Runs code through V8's own REPL mode, which has top-level await and lets a later
// command declare a name again.
'use strict';

const { clearInterval, setInterval } = require('node:timers');
const { inspect, types: { isNativeError, isPromise } } = require('node:util');
const { Script } = require('node:vm');
const { remember, rememberError } = require('./globals.cjs');
const { local, post } = require('./inspector.cjs');
const { runInterruptibly, takeInterrupt } = require('./interrupts.cjs');
const { settings } = require('./settings.cjs');
const { repairOutput, write } = require('./terminal.cjs');
const { currentWork } = require('./work.cjs');

/** How often to look for Ctrl-C while code awaits. */
const POLL_MS = 20;
const { nextTick } = process;
const emit = process.emit.bind(process);

/** @param {unknown} value */
function show(value) {
  // Following a command's work makes Node put ids on each promise.
  for (const key of isPromise(value) ? Object.getOwnPropertySymbols(value) : []) {
    if (key.description?.endsWith('async_id_symbol')) Reflect.defineProperty(/** @type {object} */ (value), key, { enumerable: false });
  }
  return inspect(value, { colors: true, depth: 4 });
}

/** @param {unknown} error */
function report(error) {
  rememberError(error);
  if (isNativeError(error) && typeof error.stack === 'string') {
    const lines = error.stack.split('\n');
    const ours = lines.findIndex((line) => /^\s+at /.test(line) && (line.includes('node:inspector') || line.includes(settings.DIR)));
    if (ours >= 0) Reflect.set(error, 'stack', lines.slice(0, ours).join('\n'));
  }
  write(`Uncaught ${show(error).replace(/^\[(\w*Error: .*)\]$/s, '$1')}\n`);
}

/** @param {unknown} error */
function reportStray(error) {
  if (!currentWork()?.cancelled) report(error);
}

/** An error in a timer is shown, and ends neither the REPL nor the code that runs. Code may remove these listeners. */
function catchStrayErrors() {
  for (const event of ['uncaughtException', 'unhandledRejection']) process.off(event, reportStray).on(event, reportStray);
}

/**
 * @param {string} source
 * @returns {string} the syntax error's message, or ''
 */
function syntaxError(source) {
  try {
    new Script(source);
    return '';
  } catch (error) {
    return String(error);
  }
}

/**
 * Code from the inspector may not use import(), so it calls a function of ours, whose
 * name is as long. Only in a string or a comment can the word be any character.
 * @param {string} source
 */
function redirectImports(source) {
  return source.replace(/(?<![\w$]|[^.]\.)import(?=\s*\()/g, (word, at) =>
    syntaxError(`async () => {${source.slice(0, at)}@${source.slice(at + word.length)}\n}`) ? '$mport' : word,
  );
}

/**
 * @param {import('node:inspector').Runtime.EvaluateReturnType} answer
 * @returns {number} the status
 */
function showAnswer({ exceptionDetails, result }) {
  const value = local(exceptionDetails?.exception ?? result);
  try {
    if (exceptionDetails) {
      report(value);
      return 1;
    }
    if (value !== undefined) {
      remember(value);
      write(`${show(value)}\n`);
    }
    return 0;
  } catch (error) {
    report(error); // The value has an inspector of its own, which has failed.
    return 1;
  }
}

let count = 0;

/**
 * @param {string} source
 * @param {InstanceType<typeof import('./work.cjs').Work>} work
 * @returns {Promise<number>} the status
 */
function evaluate(source, work) {
  if (/^\s*\{[^]*\}\s*$/.test(source) && !syntaxError(`(${source})`)) source = `(${source})`;
  const request = { expression: `${redirectImports(source)}\n//# sourceURL=eval-${++count}`, replMode: true, objectGroup: 'eval' };
  return new Promise((resolve) => {
    let running = true;
    /** @param {() => number} conclude returns the status */
    const finish = (conclude) => {
      if (!running) return;
      running = false;
      clearInterval(poller);
      resolve(conclude());
    };
    const interrupted = () => {
      work.cancel();
      write('\nInterrupted\n');
      return 1;
    };
    const poll = () => {
      if (!running || !takeInterrupt()) return;
      finish(interrupted);
      nextTick(emit, 'SIGINT', 'SIGINT');
    };
    const poller = setInterval(poll, POLL_MS);
    work.beforeChildExit = poll;
    // An error here means that the code was stopped, or awaits what nothing can settle.
    const start = () => post('Runtime.evaluate', request, (error, answer) => error || finish(() => showAnswer(/** @type {any} */ (answer))));
    if (!work.run(() => runInterruptibly(start))) {
      repairOutput();
      finish(interrupted);
    }
    catchStrayErrors();
  });
}

module.exports = { evaluate, catchStrayErrors };
