// The digest's findings beside the log, each a link to its line.
import { fill, find, list } from './dom.js';
import { ask, logAddress, reasonOf } from './logask.js';
import { counted, grouped } from './logline.js';

const MOST_LISTED = 100;
/** A log of up to this size is read again by itself as it grows. A larger one waits to be asked. */
const SMALL_BYTES = 2 * 2 ** 20;

const panel = find('#findings');
let size = 0;
/** The size of the log when it was last read. */
let readAt = -1;
let reading = false;

/** @param {LogExtent} extent */
export function updateFindings(extent) {
  size = extent.bytes;
  if (!reading && size !== readAt && (readAt < 0 || size <= SMALL_BYTES)) void read();
  find('#reread').hidden = reading || size === readAt;
}

async function read() {
  reading = true;
  readAt = size;
  find('#reread').hidden = true;
  if (size > SMALL_BYTES) fill(panel, { '#totals': 'Reading the log…' });
  try {
    show(await ask('findings', {}));
  } catch (error) {
    readAt = 0;
    fill(panel, { '#totals': reasonOf(error) });
  }
  reading = false;
  if (readAt > 0 && size !== readAt && size <= SMALL_BYTES) void read();
  else find('#reread').hidden = size === readAt;
}

/** @param {Findings} report */
function show({ lines, errors, warnings, groups }) {
  const listed = groups.filter(({ severity }) => severity !== 'info').slice(0, MOST_LISTED);
  const unlisted = errors + warnings - listed.reduce((sum, { count }) => sum + count, 0);
  const note = unlisted > 0 ? ` ${grouped(unlisted)} of them are not listed.` : '';
  fill(panel, { '#totals': `${counted(errors, 'error')} and ${counted(warnings, 'warning')} in ${counted(lines, 'line')}.${note}` });
  list(find('ol', panel), '#finding', listed, (group) => `${group.log_line} ${group.pattern}`, (item, group) => {
    item.dataset.tone = group.severity === 'error' ? 'bad' : 'asking';
    find('a', item).setAttribute('href', logAddress({ line: group.log_line }));
    const alike = group.count > 1 ? ` and ${grouped(group.count - 1)} alike` : '';
    fill(item, { '.severity': group.severity, '.where': `line ${grouped(group.log_line)}${alike}`, code: group.text });
  });
}

find('#reread').addEventListener('click', read);
