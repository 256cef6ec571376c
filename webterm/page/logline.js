// Drawing one line of a log. Its styles are in logline.css.

/** @param {number} n */
export const grouped = (n) => n.toLocaleString('en');

/**
 * @param {number} n
 * @param {string} noun
 */
export const counted = (n, noun) => `${grouped(n)} ${noun}${n === 1 ? '' : 's'}`;

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 */
export const element = (tag, properties) => Object.assign(document.createElement(tag), properties);

/** @param {string} text says what is left out at this place */
export const gapNote = (text) => element('p', { className: 'gap', textContent: text });

/**
 * @param {HTMLElement} item
 * @param {LogRow} row
 * @param {string} href where its number leads
 * @param {(side: 'before' | 'after') => void} [showMore] if given, the notes on a long line's other parts are buttons
 */
export function drawLine(item, row, href, showMore) {
  const text = element('span', { className: 'text' });
  text.append(...row.parts.map((part, i) => (i % 2 ? element('mark', { textContent: part }) : part)));
  for (const side of /** @type {const} */ (['before', 'after'])) {
    const bytes = row[side];
    if (!bytes) continue;
    const textContent = side === 'before' ? `${counted(bytes, 'earlier byte')} …` : `… ${counted(bytes, 'more byte')}`;
    const note = element(showMore ? 'button' : 'span', { className: `cut ${side}`, textContent, onclick: () => showMore?.(side) });
    text[side === 'before' ? 'prepend' : 'append'](note);
  }
  item.classList.add('line');
  item.classList.toggle('stderr', Boolean(row.stderr));
  item.replaceChildren(
    element('a', { className: 'number', href, textContent: String(row.number), tabIndex: -1 }),
    element('span', { className: 'stream', textContent: row.stderr ? 'err' : '', title: row.stderr ? 'Written to stderr' : '' }),
    text,
  );
}
