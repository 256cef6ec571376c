// Ctrl-C stops a script where it stands and runs no `finally`, also inside Node's own code.
// These drop what that can leave half made, so that Node makes it anew.
'use strict';

const { createRequire } = require('node:module');
const { hidden } = require('./resources.cjs');

const { cache } = createRequire(process.execPath);

/** @param {Set<string>} origins fetch's pools for these might never connect again. Their requests go on. */
function forgetPools(origins) {
  const agent = Reflect.get(global, Symbol.for('undici.globalDispatcher.1')) ?? {};
  for (const origin of origins) hidden(agent, 'clients')?.delete(origin);
}

/** The next require would return only the exports that such a module had reached. */
function forgetHalfLoadedModules() {
  for (const [file, entry] of Object.entries(cache)) {
    if (entry?.loaded === false) delete cache[file];
  }
}

module.exports = { forgetPools, forgetHalfLoadedModules };
