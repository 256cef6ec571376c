// The globals that Node's own REPL gives to code, and those that preset.toml calls.
'use strict';

const { spawnSync } = require('node:child_process');
const { existsSync } = require('node:fs');
const Module = require('node:module');
const { dirname, join } = require('node:path');
const { names } = require('./inspector.cjs');
const { readFile } = require('./settings.cjs');
const { write } = require('./terminal.cjs');
const { currentWork } = require('./work.cjs');

const { createRequire } = Module;
const { cwd, execPath, pid, version } = process;
const { cache } = createRequire(execPath);
const UserPromise = global.Promise;

/**
 * import(), as a file in the working directory has it. It never settles once its command is interrupted.
 * @param {string} name
 * @param {unknown} options
 */
function importModule(name, options) {
  /** @type {any} */
  const owner = new Module('repl');
  owner._compile('module.exports = (name, options) => import(name, options)', join(cwd(), 'repl'));
  const work = currentWork() ?? { imports: 0, cancelled: false };
  work.imports++;
  return new UserPromise((resolve, reject) => {
    const unlessCancelled = (/** @type {(outcome: unknown) => void} */ settle) => (/** @type {unknown} */ outcome) => {
      work.imports--;
      if (!work.cancelled) settle(outcome);
    };
    owner.exports(name, options).then(unlessCancelled(resolve), unlessCancelled(reject));
  });
}

const actions = {
  info() {
    const loaded = Object.keys(cache).flatMap((file) => /.*node_modules[\\/]((?:@[^\\/]+[\\/])?[^\\/]+)/.exec(file)?.[1] ?? []);
    write(`version: ${version}\nenvironment: ${cwd()}\n`);
    write(`variables: ${names().filter((name) => !known.has(name)).join(', ')}\n`);
    write(`modules: ${[...new Set(loaded)].sort().join(', ')}\npid: ${pid}\n`);
  },

  /** @param {string[]} words */
  npm(...words) {
    words.push('--', ...readFile('args').split('\n').filter(Boolean));
    // On Windows npm is a batch file, and cmd would read the names as its own text.
    const script = join(dirname(execPath), 'node_modules', 'npm', 'bin', 'npm-cli.js');
    const [program, ...first] = existsSync(script) ? [execPath, script] : ['npm'];
    const { status, error } = spawnSync(program, [...first, ...words], { stdio: 'inherit' });
    if (status !== 0) throw new Error(`npm ${words[0]} failed: ${error?.message ?? `status ${status}`}`);
  },
};
Object.defineProperty(global, Symbol.for('paddock'), { value: actions });

/**
 * Defines a global that code can replace.
 * @param {string} name
 * @param {() => unknown} get
 */
function provide(name, get) {
  if (name in global) return;
  /** @param {unknown} value */
  const set = (value) => {
    known.delete(name);
    Object.defineProperty(global, name, { value, writable: true, enumerable: true, configurable: true });
  };
  Object.defineProperty(global, name, { get, set, configurable: true });
}

/** @type {unknown} */
let last;
/** @type {unknown} */
let lastError;
provide('_', () => last);
provide('_error', () => lastError);
provide('$mport', () => importModule);
provide('require', () => createRequire(join(cwd(), 'repl')));
for (const name of Module.builtinModules) {
  if (/^[a-z]\w*$/.test(name)) provide(name, () => require(name));
}
const known = new Set(names());

/** @param {unknown} value what `_` is from now on */
function remember(value) {
  last = value;
}

/** @param {unknown} error what `_error` is from now on */
function rememberError(error) {
  lastError = error;
}

module.exports = { remember, rememberError };
