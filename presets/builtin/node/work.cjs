// Follows what each command starts in the background, so that an interrupt can end it.
//
// A timer, socket or promise belongs to the command whose code, or whose callback, made it.
'use strict';

const { AsyncResource, createHook, executionAsyncResource } = require('node:async_hooks');
const { subscribe } = require('node:diagnostics_channel');
const { setTimeout } = require('node:timers');
const { inspect } = require('node:util');
const { FileUses } = require('./files.cjs');
const { collectGarbage, reachablePromises } = require('./inspector.cjs');
const { forgetHalfLoadedModules, forgetPools } = require('./repairs.cjs');
const { endingOf } = require('./resources.cjs');
const { dropReaders, readers } = require('./terminal.cjs');

const { nextTick, _getActiveRequests: activeRequests } = /** @type {any} */ (process);
/** Cancelled work must fall quiet within this time, which is less than Paddock waits. */
const PATIENCE_MS = 2000;
const QUIET_MS = 5;
const pause = () => new Promise((wake) => setTimeout(wake, QUIET_MS));

/** A constructor that returns its argument lets a subclass add a private field to any object. */
class Existing {
  /** @param {object} object */
  constructor(object) {
    return object;
  }
}

/** Keeps a resource's Work where printing does not show it. A WeakMap would slow every await. */
class Ownership extends Existing {
  /** @type {Work | undefined} */
  #work;
  /** @type {object | undefined} */
  #witness; // eslint-disable-line no-unused-private-class-members -- Only the garbage collector reads it.

  /** @param {object} resource */
  static get = (resource) => (#work in resource ? resource.#work : undefined);

  /** @param {object} resource @param {Work | undefined} work @param {object} [witness] lives as long as the resource */
  static set(resource, work, witness) {
    const owned = #work in resource ? resource : new Ownership(resource);
    owned.#work = work;
    owned.#witness = witness;
  }
}

/** Every command runs in this scope, so what AsyncLocalStorage.enterWith sets lasts. */
const commandScope = new AsyncResource('REPL');
const hookScope = new AsyncResource('REPL');
/** @type {Work | undefined} Only the newest command's work is followed. */
let followed;

/** @type {unknown[]} The inspector would report the loss of one from inside a forced garbage collection, which ends Node. */
const abandonedResults = [];

/** The background work of one command. */
class Work {
  cancelled = false;
  /** The number of modules that it is loading. */
  imports = 0;
  fileUses = new FileUses();
  /** @type {Set<string>} where it has fetched from */
  origins = new Set();
  /** Called before a child's exit is handled, since an interrupt may have caused that. */
  beforeChildExit = () => {};
  /** @type {{type: string, reference: WeakRef<object>}[]} */
  #resources = [];
  #pruneAt = 1024;
  /** @type {Map<number, string>} the types of its children and servers, by their async ids */
  #types = new Map();
  #earlierReaders = readers();
  /** @type {unknown[]} */
  #endings = [];
  #active = false;
  /** Its first promise is its result. That, and the inspector's promise that follows it, resume no code. */
  #resultId = 0;
  /** @type {unknown} */
  #result;
  /** @type {object | undefined} the newest promise that was made from the result */
  #follower;
  /** The number of its promises, without the result. */
  #promises = 0;
  /** @type {object | undefined} Each of those refers to this, so its collection shows that none is left. */
  #witness = {};
  #weakWitness = new WeakRef(/** @type {object} */ (this.#witness));

  /** @param {() => boolean} action returns whether the inspector has taken the code @returns {boolean} the same */
  run(action) {
    followed = this;
    Ownership.set(commandScope, this);
    const taken = commandScope.runInAsyncScope(action);
    if (!taken) {
      forgetPools(this.origins);
      forgetHalfLoadedModules();
    }
    // The inspector's promise comes last. Any before it stands for an awaited value, and may call its `then`.
    if (taken && this.#follower) {
      Ownership.set(this.#follower, undefined);
      this.#promises--;
    }
    return taken;
  }

  /** @param {string} type @param {any} resource @param {number} [id] @param {number} [triggerId] */
  adopt(type, resource, id = 0, triggerId = 0) {
    if (type === 'PROMISE') {
      this.#resultId ||= id;
      this.#result ??= resource;
      if (id === this.#resultId) return;
      if (triggerId === this.#resultId) this.#follower = resource;
      this.#promises++;
    }
    Ownership.set(resource, this, type === 'PROMISE' ? this.#witness : undefined);
    this.#active = true;
    if (type === 'PROMISE' || type === 'TickObject') return;
    if (type === 'Timeout' && !resource.hasRef()) return; // Only Node's own timers begin so.
    if (type === 'PROCESSWRAP' || type.endsWith('SERVERWRAP')) this.#types.set(id, type);
    if (endingOf(type)) this.endOnCancel(type, resource);
  }

  /** @param {string} type @param {object} resource */
  endOnCancel(type, resource) {
    if (this.#resources.length >= this.#pruneAt) {
      this.#resources = this.#resources.filter(({ reference }) => reference.deref());
      this.#pruneAt = 2 * this.#resources.length + 1024;
    }
    this.#resources.push({ type, reference: new WeakRef(resource) });
    // The resource is not complete until its constructor has returned.
    if (this.cancelled) hookScope.runInAsyncScope(() => nextTick(() => this.#endResources(true)));
  }

  /** @param {number} id @returns {boolean} whether this is the async id of one of its servers */
  serves = (id) => this.#types.get(id)?.endsWith('SERVERWRAP') ?? false;

  /** @param {number} id the resource whose callback is about to run */
  notice(id) {
    if (this.cancelled) this.#active ||= Ownership.get(executionAsyncResource()) === this;
    else if (this.#types.size > 0 && this.#types.get(id) === 'PROCESSWRAP') this.beforeChildExit();
  }

  /** Ends all that it has started, and from now on whatever its callbacks start. */
  cancel() {
    if (this.cancelled) return;
    this.cancelled = true;
    abandonedResults.push(this.#result);
    this.#follower = undefined; // It must not count as still referred to.
    hookScope.runInAsyncScope(() => {
      this.#endResources(false);
      dropReaders(this.#earlierReaders);
    });
  }

  /** @param {boolean} retry */
  #endResources(retry) {
    for (const { type, reference } of this.#resources.splice(0)) {
      const resource = reference.deref();
      try {
        if (resource) this.#endings.push(endingOf(type)?.(resource, { retry, importing: this.imports > 0 }));
      } catch {
        // It was closed already, or Ctrl-C left it half made.
      }
    }
    if (!this.fileUses.isEmpty) this.#endings.push(this.#releaseFiles());
  }

  #hasRequests = () => [...activeRequests()].some((request) => Ownership.get(request) === this);

  /** A file must stay open until the system has finished with it. */
  async #releaseFiles() {
    do await pause();
    while (this.#hasRequests());
    this.fileUses.release();
    this.#active = true; // Closing a file can resume code.
  }

  /** @returns {Promise<boolean>} whether the cancelled work is over for certain, and has left nothing stuck */
  async isOver() {
    const deadline = Date.now() + PATIENCE_MS;
    do {
      if (Date.now() > deadline) return false;
      this.#active = false;
      await Promise.allSettled(this.#endings.splice(0));
      await pause();
    } while (this.#active || this.#hasRequests());
    followed = undefined;
    return !this.fileUses.mayHaveStalledStream && !this.#hasLivePromise();
  }

  /**
   * Whatever still refers to a pending promise can either settle it, and so resume the code,
   * or await it for ever. That may be an earlier command's work, a variable, or V8 itself,
   * which makes no resource for Atomics.waitAsync or WebAssembly.compile.
   */
  #hasLivePromise() {
    // The search at the end takes seconds in a large heap, so the cheaper proofs come first.
    if (this.#promises === 0) return false;
    this.#witness = undefined;
    collectGarbage();
    if (!this.#weakWitness.deref()) return false;
    const isPending = (/** @type {object} */ promise) => /^[^{]*\{\s+<pending>/.test(inspect(promise, { depth: 0, customInspect: false }));
    return reachablePromises().some((promise) => Ownership.get(promise) === this && isPending(promise));
  }
}

createHook({
  init(id, type, triggerId, resource) {
    if (!followed) return;
    // Node opens a file outside any callback, so it may be another command's. Its ending only keeps it open.
    if (type === 'FILEHANDLE') return followed.endOnCancel(type, resource);
    // Node accepts a connection outside any callback too.
    const accepted = (type === 'TCPWRAP' || type === 'PIPEWRAP') && followed.serves(triggerId);
    if (accepted || Ownership.get(executionAsyncResource()) === followed) followed.adopt(type, resource, id, triggerId);
  },
  before: (id) => followed?.notice(id),
}).enable();

/** @returns {Work | undefined} the work to which the running code belongs */
const currentWork = () => Ownership.get(executionAsyncResource());

subscribe('worker_threads', (/** @type {any} */ { worker }) => {
  if (worker.constructor.name !== 'InternalWorker') currentWork()?.adopt('Worker', worker);
});
// A fetch may use a connection that an earlier one has left open.
subscribe('undici:request:create', (/** @type {any} */ { request }) => {
  const work = currentWork();
  if (!work) return;
  Ownership.set(request, work);
  work.origins.add(String(request.origin));
});
subscribe('undici:client:sendHeaders', (/** @type {any} */ { request, socket }) => {
  if (socket._handle && Ownership.get(request) === followed) followed?.adopt('TCPWRAP', socket._handle);
});

module.exports = { Work, currentWork };
