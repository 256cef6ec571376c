// How every page says that it has lost the daemon: a banner, and the tab's title.
// base.css greys what is out of date.

/** @type {Partial<Record<LinkState, {label: string, advice: string}>>} */
const OUTAGES = {
  silent: { label: 'Not answering', advice: 'Paddock is not answering. Still trying…' },
  away: { label: 'Disconnected', advice: 'Paddock cannot be reached. If it has stopped, run “paddock web”.' },
  locked: { label: 'Link expired', advice: 'This link has expired. Run “paddock web” for a new one.' },
};

const banner = Object.assign(document.createElement('p'), { id: 'outage', role: 'alert', popover: 'manual' });
document.body.append(banner);
// The page makes room for the banner, which would hide a log's last lines.
new ResizeObserver(() => document.body.style.setProperty('--outage', `${banner.offsetHeight}px`)).observe(banner);

/** @type {LinkState} */
let state = 'connecting';
let title = { name: document.title, news: '' };

/**
 * @param {string} name
 * @param {string} news goes before the name, such as a count of questions, while it can be trusted
 */
export function setTitle(name, news = '') {
  title = { name, news };
  const outage = OUTAGES[state];
  const text = outage ? `⚠ ${outage.label} · ${name}` : news + name;
  if (document.title !== text) document.title = text;
}

/** @param {LinkState} next */
export function showLinkState(next) {
  state = next;
  const outage = OUTAGES[state];
  document.body.dataset.link = state;
  document.body.classList.toggle('stale', Boolean(outage));
  banner.textContent = outage ? `${outage.advice} Nothing here is live.` : '';
  banner.togglePopover(Boolean(outage));
  setTitle(title.name, title.news);
}
