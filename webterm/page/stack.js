// A stack's heading, on the dashboard and above its combined log: its readiness, and each service's.
import { fill, find, list } from './dom.js';
import { baseName } from './format.js';

/** @type {Record<Readiness, [label: string, tone: string]>} */
const WORDS = {
  '': ['', 'over'],
  ready: ['Ready', 'good'],
  done: ['Done', 'good'],
  starting: ['Starting', 'busy'],
  working: ['Running', 'busy'],
  pending: ['Pending', 'over'],
  restarting: ['Restarting', 'bad'],
  failed: ['Failed', 'bad'],
  skipped: ['Skipped', 'bad'],
  tolerated: ['Failed, tolerated', 'over'],
  suspended: ['Suspended', 'over'],
  stopping: ['Stopping', 'over'],
  stopped: ['Stopped', 'over'],
};

/**
 * Names a stack by its file's path within the workspace, which tells it from the others there.
 * @param {Stack} stack
 */
export function stackName({ file, workspace }) {
  const inside = file.startsWith(workspace) && /^[\\/]/.test(file.slice(workspace.length));
  return inside ? file.slice(workspace.length + 1) : baseName(file);
}

/**
 * @param {string} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
function make(tag, className, ...children) {
  const element = Object.assign(document.createElement(tag), { className });
  element.append(...children);
  return element;
}

// The template is made here, so that the pages need not each have a copy.
const template = Object.assign(document.createElement('template'), { id: 'service' });
template.content.append(make('li', 'service', make('a', 'service-name'), make('span', 'service-state'), make('span', 'service-detail')));
document.head.append(template);

/**
 * @param {HTMLElement} chip
 * @param {Service} service
 */
function showService(chip, { name, id, state, detail }) {
  const [label, tone] = WORDS[state];
  fill(chip, { '.service-name': name, '.service-state': label, '.service-detail': detail });
  chip.dataset.tone = tone;
  if (id) find('a', chip).setAttribute('href', `/session/${encodeURIComponent(id)}`);
  else find('a', chip).removeAttribute('href');
}

/**
 * Builds the heading in an empty element, or brings it up to date.
 * @param {HTMLElement} element
 * @param {Stack} stack
 */
export function showStack(element, stack) {
  if (!element.firstElementChild) {
    const logLink = make('a', 'stack-log', 'Combined log');
    const title = make('div', 'stack-title', make('strong', 'stack-name'), make('span', 'badge stack-state'), make('span', 'stack-detail'), logLink);
    element.append(make('div', 'stack', title, make('ul', 'services')));
  }
  const [label, tone] = WORDS[stack.state];
  fill(element, { '.stack-name': stackName(stack), '.stack-state': label, '.stack-detail': stack.state ? stack.detail : 'Readiness unknown' });
  find('.stack-name', element).title = stack.file;
  find('.stack-state', element).dataset.tone = tone;
  find('.stack-log', element).setAttribute('href', `/stack/${stack.key}/log`);
  list(find('.services', element), '#service', stack.services, (service) => service.name, showService);
}
