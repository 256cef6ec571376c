// Tells typed code that needs more lines from code that is whole, or wrong whatever follows.
'use strict';

const { Script } = require('node:vm');

/** What ends the constructs whose early end V8 reports as some other error. */
const CLOSERS = [')', '}', '`', '*/', "'", '"'];

/**
 * @param {string} source
 * @returns {string} the first syntax error and its place, or ''
 */
function firstError(source) {
  try {
    new Script(source);
    return '';
  } catch (error) {
    return `${error}\n${String(/** @type {Error} */ (error).stack).split('\n', 3)}`;
  }
}

/**
 * An error that text after the source can change is only due to the source's end.
 * @param {string} source
 */
function endsEarly(source) {
  const error = firstError(source);
  if (!error) return false;
  return error.startsWith('SyntaxError: Unexpected end of input') || CLOSERS.some((closer) => firstError(source + closer) !== error);
}

/**
 * @param {string} typed whole lines
 * @returns {boolean}
 */
function isUnfinished(typed) {
  const source = typed.replace(/\bfor\s+await\b/g, 'for').replace(/(?<![\w$.])await(?![\w$:])/g, 'void ');
  const mayBeObject = /^\s*\{/.test(source) && firstError(source) && firstError(`(${source})`);
  return endsEarly(source) || Boolean(mayBeObject && endsEarly(`(${source}`));
}

module.exports = { isUnfinished };
