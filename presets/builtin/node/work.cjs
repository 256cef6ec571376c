// Follows what each command starts in the background, so that an interrupt can end it.
//
// A timer, socket or promise belongs to the command whose code, or whose callback, made it.
'use strict';

const { AsyncResource, createHook, executionAsyncResource } = require('node:async_hooks');
const { subscribe } = require('node:diagnostics_channel');
const { setImmediate, setTimeout } = require('node:timers');
const { inspect } = require('node:util');
const { reachablePromises } = require('./inspector.cjs');
const { endingOf, isDependent } = require('./resources.cjs');
const { dropReaders, readers } = require('./terminal.cjs');

const { nextTick, getActiveResourcesInfo, _getActiveRequests: activeRequests } = /** @type {any} */ (process);
/** Cancelled work must fall quiet within this time, which is less than Paddock waits. */
const PATIENCE_MS = 2000;
const QUIET_MS = 5;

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

  /** @param {object} resource */
  static get = (resource) => (#work in resource ? resource.#work : undefined);

  /** @param {object} resource @param {Work} work */
  static set(resource, work) {
    (#work in resource ? resource : new Ownership(resource)).#work = work;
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
  /** It has made something for which no ending is known. */
  #unknown = false;

  /** @template T @param {() => T} action @returns {T} */
  run(action) {
    followed = this;
    Ownership.set(commandScope, this);
    return commandScope.runInAsyncScope(action);
  }

  /** @param {string} type @param {any} resource @param {number} [id] @param {number} [triggerId] */
  adopt(type, resource, id = 0, triggerId = 0) {
    if (type === 'PROMISE') {
      this.#resultId ||= id;
      this.#result ??= resource;
      if (id === this.#resultId || triggerId === this.#resultId) return;
    }
    Ownership.set(resource, this);
    this.#active = true;
    if (type === 'PROMISE' || type === 'TickObject') return;
    if (type === 'Timeout' && !resource.hasRef()) return; // Only Node's own timers begin so.
    if (!endingOf(type)) {
      this.#unknown ||= !isDependent(type);
      return;
    }
    if (type === 'PROCESSWRAP' || type.endsWith('SERVERWRAP')) this.#types.set(id, type);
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
        this.#unknown = true; // It was closed already, or Ctrl-C left it half made.
      }
    }
  }

  /** @returns {Promise<boolean>} whether the cancelled work is over for certain */
  async isOver() {
    const deadline = Date.now() + PATIENCE_MS;
    do {
      if (Date.now() > deadline) return false;
      this.#active = false;
      await Promise.allSettled(this.#endings.splice(0));
      await new Promise((wake) => setTimeout(wake, QUIET_MS));
    } while (this.#active || [...activeRequests()].some((request) => Ownership.get(request) === this));
    followed = undefined;
    await new Promise((wake) => setImmediate(wake)); // Until then, the hook's own timer counts as going on.
    return !this.#mayBeResumed();
  }

  /** Code that awaits what an earlier command started is out of reach, unless nothing refers to it. */
  #mayBeResumed() {
    const othersGoOn = this.#earlierReaders.length > 0 || [...getActiveResourcesInfo()].some((type) => type !== 'TTYWrap' && type !== 'Immediate');
    if (!othersGoOn && !this.#unknown) return false;
    const isPending = (/** @type {object} */ promise) => /^[^{]*\{\s+<pending>/.test(inspect(promise, { depth: 0, customInspect: false }));
    return reachablePromises().some((promise) => Ownership.get(promise) === this && isPending(promise));
  }
}

createHook({
  init(id, type, triggerId, resource) {
    if (!followed) return;
    // Node accepts a connection outside any callback.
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
  if (work) Ownership.set(request, work);
});
subscribe('undici:client:sendHeaders', (/** @type {any} */ { request, socket }) => {
  if (socket._handle && Ownership.get(request) === followed) followed?.adopt('TCPWRAP', socket._handle);
});

module.exports = { Work, currentWork };
