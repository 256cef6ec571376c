// Words for numbers and sessions. Those for states come from the server: see label.go.

/**
 * @param {{started: string, ended?: string, live?: boolean, status?: Status}} span
 * @returns {number} in seconds, or NaN for what was lost, since nobody saw its end
 */
export function lasted({ started, ended, live, status }) {
  if (status?.state === 'lost' || (live === false && !ended)) return NaN;
  return Math.max(0, (ended ? Date.parse(ended) : Date.now()) - Date.parse(started)) / 1000;
}

/** @param {number} seconds */
export function duration(seconds) {
  if (Number.isNaN(seconds)) return '';
  const whole = Math.floor(seconds);
  const [minutes, hours, days] = [60, 3600, 86400].map((unit) => Math.floor(whole / unit));
  if (days) return `${days}d ${hours % 24}h`;
  if (hours) return `${hours}h ${minutes % 60}m`;
  return minutes ? `${minutes}m ${whole % 60}s` : `${whole}s`;
}

/** @param {number} seconds */
export function exactDuration(seconds) {
  if (seconds < 1) return `${Math.max(1, Math.round(seconds * 1000))}ms`;
  return seconds < 10 ? `${seconds.toFixed(1)}s` : duration(seconds);
}

/** @param {number} count */
export function bytes(count) {
  const megabytes = count / 2 ** 20;
  return megabytes >= 1000 ? `${(megabytes / 1024).toFixed(1)} GB` : `${megabytes.toFixed(megabytes < 10 ? 1 : 0)} MB`;
}

/** @param {Session} session */
export function usage(session) {
  const restarting = session.status.condition === 'restarting';
  const runs = session.live && !restarting;
  return {
    '.uptime': restarting ? '' : duration(lasted(session)),
    '.cpu': runs ? `${Math.round(session.usage.cpu_percent)}%` : '',
    '.memory': runs ? bytes(session.usage.memory_bytes) : '',
  };
}

/** @param {string} path */
export const baseName = (path) => path.split(/[\\/]/).findLast(Boolean) ?? path;

/** @param {Session} session */
export const nameOf = (session) => session.name || (session.repl ? session.title : session.id);

/**
 * @param {HTMLElement} badge
 * @param {Status} status
 */
export function showStatus(badge, { label, tone, left }) {
  const text = left ? `${label}, ${left} left` : label;
  if (badge.textContent !== text) badge.textContent = text;
  badge.dataset.tone = tone;
}
