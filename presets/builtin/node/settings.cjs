// What Paddock passes to the hook: variables, and the files beside this one.
'use strict';

const { Buffer } = require('node:buffer');
const { closeSync, fstatSync, openSync, readSync } = require('node:fs');

const PREFIX = 'PADDOCK_HOOK_';
/** @type {Record<string, string>} */
const settings = {};
for (const [name, value = ''] of Object.entries(process.env)) {
  if (!name.startsWith(PREFIX)) continue;
  settings[name.slice(PREFIX.length)] = value;
  delete process.env[name];
}

/** Undoes what a file that NODE_OPTIONS preloads has done to the directory and the pager. */
function restoreSettings() {
  if (settings.CWD) process.chdir(settings.CWD);
  for (const [name, value] of Object.entries(settings)) {
    if (name.startsWith('KEEP_')) process.env[name.slice('KEEP_'.length)] = value;
  }
}

/**
 * Reads a file of the hook's folder. readFileSync would call whatever stubs fs has by now.
 * @param {string} name
 */
function readFile(name) {
  const descriptor = openSync(`${settings.DIR}/${name}`, 'r');
  try {
    const bytes = Buffer.allocUnsafe(fstatSync(descriptor).size);
    return bytes.toString('utf8', 0, readSync(descriptor, bytes, 0, bytes.length, 0));
  } finally {
    closeSync(descriptor);
  }
}

module.exports = { settings, restoreSettings, readFile };
