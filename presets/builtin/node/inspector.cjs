// The hook's session with V8's inspector.
'use strict';

const { Session } = require('node:inspector');
const { setFlagsFromString } = require('node:v8');
const { runInNewContext } = require('node:vm');

const session = new Session();
session.connect();
const post = session.post.bind(session);

/**
 * Posts a request that V8 answers at once.
 * @param {string} method
 * @param {object} params
 * @returns {any}
 */
function ask(method, params) {
  let answer;
  post(method, params, (_, result) => (answer = result));
  return answer;
}

/** @type {{value: any}} carries a value from the inspector to the hook */
const carrier = { value: undefined };
Object.assign(global, { paddockCarrier: carrier });
const carrierId = ask('Runtime.evaluate', { expression: 'paddockCarrier' }).result.objectId;
Reflect.deleteProperty(global, 'paddockCarrier');
const promisePrototypeId = ask('Runtime.evaluate', { expression: '(async () => {})().__proto__' }).result.objectId;

/**
 * Returns the value that the inspector describes, and releases the group "eval".
 * @param {import('node:inspector').Runtime.RemoteObject} remote
 */
function local({ objectId, value, unserializableValue }) {
  ask('Runtime.callFunctionOn', {
    objectId: carrierId,
    functionDeclaration: 'function (value) { this.value = value; }',
    arguments: [{ objectId, value, unserializableValue }],
  });
  ask('Runtime.releaseObjectGroup', { objectGroup: 'eval' });
  const carried = carrier.value;
  carrier.value = undefined;
  return carried;
}

/** Runs one full collection. The inspector's own request runs several. */
function collectGarbage() {
  setFlagsFromString('--expose-gc');
  const collect = runInNewContext('gc');
  setFlagsFromString('--no-expose-gc');
  collect();
}

/** @returns {Promise<unknown>[]} the promises of the user's context that outlive a garbage collection */
const reachablePromises = () => [...local(ask('Runtime.queryObjects', { prototypeObjectId: promisePrototypeId, objectGroup: 'eval' }).objects)];

/** @returns {string[]} the global names of the user's context */
const names = () => [...Object.getOwnPropertyNames(global), ...ask('Runtime.globalLexicalScopeNames', {}).names];

module.exports = { post, ask, local, collectGarbage, reachablePromises, names };
