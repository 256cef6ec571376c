// Questions to the server about the log of this page's session. See log.go.
import { token } from './link.js';

export const id = location.pathname.split('/')[2];

/**
 * @param {string} path below the session's
 * @param {AbortSignal} [signal] stops the server's work too
 */
export async function post(path, signal) {
  const response = await fetch(`/session/${id}/${path}`, { method: 'POST', body: new URLSearchParams({ token: token() }), signal });
  if (response.status === 401) throw new Error('this link has expired');
  if (!response.ok) throw new Error((await response.text()).trim());
  return response;
}

/**
 * @param {'rows' | 'part' | 'tally' | 'findings'} question
 * @param {Record<string, string | number | undefined>} parameters
 * @param {AbortSignal} [signal]
 */
export const ask = async (question, parameters, signal) => (await post(`log/${question}?${queryOf(parameters)}`, signal)).json();

/** @param {Record<string, string | number | undefined>} parameters of which the empty ones are left out */
const queryOf = (parameters) => new URLSearchParams(Object.entries(parameters).flatMap(([name, value]) => (value ? [[name, String(value)]] : [])));

/** @param {Record<string, string | number | undefined>} parameters */
export const logAddress = (parameters) => `/session/${id}/log?${queryOf(parameters)}`.replace(/\?$/, '');

/**
 * @param {unknown} error
 * @returns {string} a sentence for the person, or '' if the page itself gave the question up
 */
export function reasonOf(error) {
  if (!(error instanceof Error) || error.name === 'AbortError') return '';
  return error instanceof TypeError ? 'Paddock did not answer.' : `${error.message.replace(/^./, (first) => first.toUpperCase())}.`;
}
