// Reads a line at the prompt. The terminal is read only here, so that code can ask its own
// questions, and code that awaits is not taken to wait for input.
'use strict';

const { createInterface } = require('node:readline');
const { setImmediate } = require('node:timers');
const { ask, local, names } = require('./inspector.cjs');
const { settings } = require('./settings.cjs');
const { input, mark, output, takeKeyboard, write } = require('./terminal.cjs');

const TRIGGER = '.pdk';
const { exit } = process;

/**
 * @param {string} line
 * @returns {[string[], string]}
 */
function complete(line) {
  const [, owner, start] = /(?:([\w$.]+)\.)?([\w$]*)$/.exec(line) ?? [];
  let found = names();
  if (owner) {
    const answer = ask('Runtime.evaluate', { expression: owner, throwOnSideEffect: true, objectGroup: 'eval' });
    found = [];
    for (let at = answer.exceptionDetails ? null : local(answer.result); at != null; at = Object.getPrototypeOf(at)) {
      found.push(...Object.getOwnPropertyNames(at).slice(0, 1000));
    }
  }
  return [[...new Set(found)].filter((name) => name.startsWith(start)).sort(), start];
}

/** @type {string[]} */
let history = [];
/** @type {string[]} lines that were pasted with an earlier one */
const typedAhead = [];
/** What was pasted after the last of those lines. */
let halfLine = '';

/**
 * @param {string} prompt
 * @returns {Promise<string | undefined>} undefined after Ctrl-C
 */
function readLine(prompt) {
  if (typedAhead.length > 0) return Promise.resolve(typedAhead.shift());
  // Where a mark ends its line, the editor must not redraw the prompt after it.
  const apart = settings.CLOSE.endsWith('\n');
  if (apart) {
    write(prompt);
    prompt = '';
  }
  return new Promise((resolve) => {
    const returnKeyboard = takeKeyboard();
    const editor = createInterface({ input, output, prompt, history, completer: complete });
    const leave = () => exit();
    /** @param {string | undefined} line */
    const finish = (line) => {
      editor.off('close', leave); // The editor's own listeners must stay, to let go of the input.
      // If raw mode ended before the reading, Windows would begin to read a line, and
      // Node would cancel that by typing Enter.
      editor.pause();
      const handle = /** @type {any} */ (input)._handle;
      handle.reading = false;
      handle.readStop();
      setImmediate(() => {
        if (line !== undefined) halfLine = editor.line;
        editor.close();
        returnKeyboard();
        resolve(line);
      });
      editor.on('line', (more) => typedAhead.push(more));
    };
    editor.once('line', finish);
    editor.on('history', (lines) => (history = [...lines].filter((line) => line !== TRIGGER)));
    editor.on('SIGINT', () => {
      write('^C\n');
      finish(undefined);
    });
    editor.on('close', leave);
    input._read(0); // A stream that was paused in the middle of a read does not start again by itself.
    if (apart) mark('P');
    editor.prompt();
    if (!apart) mark('P');
    if (halfLine) editor.write(halfLine);
    halfLine = '';
  });
}

module.exports = { TRIGGER, readLine };
