// Paddock's hook for Node.js. docs/presets.md explains the marks.
//
// This file loads the others into a context of their own, whose Promise, JSON and
// prototypes no code can change. There, `global` is the global object of the user's
// code. Each file takes what it needs of Node's modules as it loads, before any stub.
'use strict';

const { readFileSync } = require('node:fs');
const { join } = require('node:path');
const { compileFunction, createContext } = require('node:vm');

const parsingContext = createContext({ global: globalThis });
/** @type {Map<string, {exports: unknown}>} */
const loaded = new Map();

/** @param {string} name a file beside this one, or one of Node's modules */
function load(name) {
  if (!name.startsWith('./')) return require(name);
  let file = loaded.get(name);
  if (!file) {
    file = { exports: {} };
    loaded.set(name, file);
    const filename = join(__dirname, name);
    const body = compileFunction(readFileSync(filename, 'utf8'), ['module', 'require', 'process'], { filename, parsingContext });
    body(file, load, process);
  }
  return file.exports;
}

load('./serve.cjs');
