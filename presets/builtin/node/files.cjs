// The FileHandles that a command is using.
//
// A FileHandle counts the operations in progress, and close() waits for them. One that an
// interrupt has silenced never ends, so the hook must take it off the count.
'use strict';

const { open } = require('node:fs/promises');
const { join } = require('node:path');
const { settings } = require('./settings.cjs');

/** @typedef {import('node:events')} File */

/** @type {(this: File) => void} Node's own method that counts an operation as ended */
let unref;

/** One command's operations in progress. */
class FileUses {
  /** @type {Map<File, {count: number, hasOlderStream: boolean}>} */
  #uses = new Map();
  /** A silenced operation may have been that of an earlier command's stream, which waits for it for ever. */
  mayHaveStalledStream = false;

  get isEmpty() {
    return this.#uses.size === 0;
  }

  /** @param {File} file */
  begin(file) {
    const use = this.#uses.get(file) ?? { count: 0, hasOlderStream: file.listenerCount('close') > 0 };
    use.count++;
    this.#uses.set(file, use);
  }

  /** @param {File} file */
  end(file) {
    const use = this.#uses.get(file);
    if (!use) return;
    use.count--;
    if (use.count === 0) this.#uses.delete(file);
  }

  /** Counts every operation as ended. */
  release() {
    for (const [file, { count, hasOlderStream }] of this.#uses) {
      this.mayHaveStalledStream ||= hasOlderStream;
      for (let i = 0; i < count; i++) unref.call(file);
    }
    this.#uses.clear();
  }
}

/**
 * From now on, tells the running command of each operation on a FileHandle.
 * @param {() => FileUses | undefined} currentUses
 */
async function followFileUses(currentUses) {
  const sample = await open(join(settings.DIR, 'hook.cjs')); // Node does not export the class.
  const prototype = Object.getPrototypeOf(sample);
  await sample.close();
  const keys = Object.getOwnPropertySymbols(prototype);
  const [refKey, unrefKey] = ['kRef', 'kUnref'].map((name) => keys.find((key) => key.description === name));
  if (!refKey || !unrefKey) return;
  const ref = prototype[refKey];
  unref = prototype[unrefKey];
  prototype[refKey] = function () {
    currentUses()?.begin(this);
    ref.call(this);
  };
  prototype[unrefKey] = function () {
    currentUses()?.end(this);
    unref.call(this);
  };
}

module.exports = { FileUses, followFileUses };
