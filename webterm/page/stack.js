// A stack's heading, on the dashboard and above its combined log: its readiness, and each service's.
import { fill, find, list } from './dom.js';
import { baseName } from './format.js';
import { element } from './logline.js';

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
 * @param {'a' | 'div' | 'li' | 'span' | 'strong' | 'ul'} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
function make(tag, className, ...children) {
  const made = element(tag, { className });
  made.append(...children);
  return made;
}

// The template is made here, so that the pages need not each have a copy.
const template = element('template', { id: 'service' });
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
 * @param {HTMLElement} parent
 * @param {Stack} stack
 */
export function showStack(parent, stack) {
  if (!parent.firstElementChild) {
    const logLink = make('a', 'stack-log', 'Combined log');
    const title = make('div', 'stack-title', make('strong', 'stack-name'), make('span', 'badge stack-state'), make('span', 'stack-detail'), logLink);
    parent.append(make('div', 'stack', title, make('ul', 'services')));
  }
  const [label, tone] = WORDS[stack.state];
  fill(parent, { '.stack-name': stackName(stack), '.stack-state': label, '.stack-detail': stack.state ? stack.detail : 'Readiness unknown' });
  find('.stack-name', parent).title = stack.file;
  find('.stack-state', parent).dataset.tone = tone;
  find('.stack-log', parent).setAttribute('href', `/stack/${stack.key}/log`);
  list(find('.services', parent), '#service', stack.services, (service) => service.name, showService);
}
