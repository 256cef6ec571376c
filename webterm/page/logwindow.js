// The lines in the page: a few hundred around the one in view, exchanged as the view moves.
import { find, list } from './dom.js';
import { ask, logAddress, post } from './logask.js';
import { counted, drawLine, element, gapNote, grouped } from './logline.js';

/** A long line comes in parts of this size (rowBytes in rows.go). */
const PART_BYTES = 2000;
/** So many pixels of a line stay in view at a change of width. */
const LEAST_SHOWN = 19;

export class LogWindow {
  /** @type {LogExtent} */
  extent = { first: 1, last: 0, bytes: 0, dropped: 0, lost: 0, revision: 0 };
  /** @type {LogQuery | undefined} whose matches are marked */
  query;
  following = false;
  marked = { from: 0, to: 0 };
  /** @type {LogRow[]} */
  #rows = [];
  /** @type {WeakMap<Element, string>} what each element was drawn from */
  #drawn = new WeakMap();
  /** @type {AbortController | undefined} is set while lines are on their way */
  #loading;
  #outdated = false;
  #scrolledTo = 0;
  #width = 0;
  /** @type {{item: Element, top: number} | undefined} what keeps its place when the lines wrap anew */
  #place;
  #view = find('#view');
  #list = find('#lines');
  #pictures = new IntersectionObserver((entries) => this.#loadPictures(entries), { root: this.#view, rootMargin: '50%' });

  /**
   * @param {() => void} changed
   * @param {(error: unknown) => void} failed
   */
  constructor(changed, failed) {
    this.changed = changed;
    this.failed = failed;
    this.#view.addEventListener('scroll', () => this.#onScroll());
    new ResizeObserver(() => this.#onResize()).observe(this.#view);
  }

  /** @param {LogExtent} extent */
  setExtent(extent) {
    const holdsEnd = (this.#rows.at(-1)?.number ?? Infinity) >= this.extent.last;
    this.extent = extent;
    this.#list.style.setProperty('--digits', String(String(extent.last).length));
    if (this.following || holdsEnd) this.#outdated = true;
    this.#loadIfNeeded();
  }

  /** Goes to the end, and stays there as the log grows. */
  follow() {
    this.following = true;
    return this.#load(undefined);
  }

  /**
   * Brings a line into view, and marks it and those up to another.
   * @param {number} from
   * @param {number} [to]
   */
  open(from, to = from) {
    this.following = false;
    this.marked = { from, to };
    return this.#load(from, true);
  }

  /** @param {LogQuery | undefined} query */
  highlight(query) {
    this.query = query;
    this.#outdated = true;
    this.#loadIfNeeded();
  }

  /** @returns {HTMLElement[]} */
  #inView() {
    const { top, bottom } = this.#view.getBoundingClientRect();
    return /** @type {HTMLElement[]} */ ([...this.#list.children]).filter((item) => {
      const box = item.getBoundingClientRect();
      return box.bottom > top + 1 && box.top < bottom;
    });
  }

  /** The numbers of the lines in view. */
  visible() {
    return this.#inView().map((item) => Number(item.dataset.number));
  }

  /** @param {number} top */
  #scrollTo(top) {
    this.#view.scrollTop = top;
    this.#scrolledTo = this.#view.scrollTop;
    this.#notePlace();
  }

  /** @param {Element} item */
  #topOf(item) {
    return item.getBoundingClientRect().top - this.#view.getBoundingClientRect().top;
  }

  #notePlace() {
    const inView = this.#inView();
    const item = inView.find(({ classList }) => classList.contains('marked')) ?? inView[0];
    this.#place = item && { item, top: this.#topOf(item) };
  }

  #onResize() {
    const { clientWidth, scrollHeight, scrollTop } = this.#view;
    const place = this.#place;
    if (this.following) this.#scrollTo(scrollHeight);
    else if (place?.item.isConnected && clientWidth !== this.#width) this.#scrollTo(scrollTop + this.#topOf(place.item) - this.#fitted(place));
    this.#width = clientWidth;
    this.changed();
  }

  /** @param {{item: Element, top: number}} place whose top is moved as far as needed to keep the item in view */
  #fitted({ item, top }) {
    return Math.max(Math.min(top, this.#view.clientHeight - LEAST_SHOWN), Math.min(0, LEAST_SHOWN - item.clientHeight));
  }

  #onScroll() {
    if (this.#view.clientWidth !== this.#width) return; // The wrapping has moved it, and #onResize follows.
    const { scrollTop, scrollHeight, clientHeight } = this.#view;
    if (scrollTop < this.#scrolledTo && scrollTop + clientHeight < scrollHeight - 2) this.following = false;
    this.#scrolledTo = scrollTop;
    this.#notePlace();
    this.#loadIfNeeded();
    this.changed();
  }

  #loadIfNeeded() {
    if (this.#loading) return;
    const { scrollTop, scrollHeight, clientHeight } = this.#view;
    const [first, last] = [this.#rows[0]?.number ?? 0, this.#rows.at(-1)?.number ?? Infinity];
    const nearTop = scrollTop < clientHeight && first > this.extent.first;
    const nearBottom = scrollHeight - scrollTop < 2 * clientHeight && last < this.extent.last;
    if (!this.#outdated && (this.following || !(nearTop || nearBottom))) return;
    const visible = this.visible();
    void this.#load(this.following ? undefined : (visible[Math.floor(visible.length / 2)] ?? this.marked.from));
  }

  /**
   * @param {number | undefined} line the middle of the new window, or by default the end
   * @param {boolean} [jump] scrolls to that line. Otherwise what is in view stays where it is.
   */
  async #load(line, jump = false) {
    this.#loading?.abort();
    const loading = new AbortController();
    this.#loading = loading;
    this.#outdated = false;
    try {
      this.#rows = await ask('rows', { ...this.query, line }, loading.signal);
      const [anchor] = this.#inView();
      const anchorTop = anchor?.getBoundingClientRect().top;
      this.#draw();
      if (this.following) this.#scrollTo(this.#view.scrollHeight);
      else if (jump || !anchor?.isConnected) this.#reveal(line ?? Infinity);
      else this.#scrollTo(this.#view.scrollTop + anchor.getBoundingClientRect().top - anchorTop);
    } catch (error) {
      this.failed(error);
    }
    if (this.#loading !== loading) return;
    this.#loading = undefined;
    this.changed();
    if (this.#outdated) this.#loadIfNeeded();
  }

  /** @param {number} line */
  #reveal(line) {
    const index = this.#rows.findIndex(({ number }) => number >= line);
    const item = [...this.#list.children].at(index);
    const top = (item?.querySelector('mark') ?? item)?.getBoundingClientRect().top ?? 0;
    const isAtStart = index === 0 && !item?.querySelector('mark');
    this.#scrollTo(isAtStart ? 0 : this.#view.scrollTop + top - this.#view.getBoundingClientRect().top - this.#view.clientHeight / 3);
  }

  #draw() {
    /** @type {LogRow | undefined} */
    let above;
    this.#pictures.disconnect();
    list(this.#list, '#row', this.#rows, ({ start }) => start, (item, row) => {
      const missing = above ? row.start - above.end : 0;
      const source = JSON.stringify([row, missing]);
      if (this.#drawn.get(item) !== source) this.#drawRow(item, row, missing);
      this.#drawn.set(item, source);
      item.dataset.number = String(row.number);
      item.classList.toggle('marked', row.number >= this.marked.from && row.number <= this.marked.to);
      for (const image of item.querySelectorAll('img:not([src])')) this.#pictures.observe(image);
      above = row;
    });
  }

  /**
   * @param {HTMLElement} item
   * @param {LogRow} row
   * @param {number} missing the bytes between it and the row above
   */
  #drawRow(item, row, missing) {
    drawLine(item, row, logAddress({ line: row.number }), async (side) => {
      const offset = side === 'before' ? Math.max(0, (row.before ?? 0) - PART_BYTES) : (row.before ?? 0) + new Blob(row.parts).size;
      try {
        this.#drawRow(item, await ask('part', { ...this.query, line: row.number, offset }), missing);
        /** @type {HTMLElement} */ (item.querySelector(`.${side}`) ?? this.#view).focus();
      } catch (error) {
        this.failed(error);
      }
    });
    if (missing > 0) item.prepend(gapNote(`${counted(missing, 'byte')} of output went missing here. The log goes on in line ${grouped(row.number)}.`));
    if (!row.picture) return;
    const frame = element('button', { className: 'picture', title: 'Enlarge or shrink', onclick: () => frame.classList.toggle('large') });
    frame.append(element('img', { alt: row.picture }));
    find('.text', item).append(frame);
  }

  /**
   * An image element cannot send the token, so the page fetches a picture once it is nearly in view.
   * @param {IntersectionObserverEntry[]} entries
   */
  #loadPictures(entries) {
    entries.filter(({ isIntersecting }) => isIntersecting).forEach(async ({ target }) => {
      const image = /** @type {HTMLImageElement} */ (target);
      this.#pictures.unobserve(image);
      let address = '';
      try {
        address = URL.createObjectURL(await (await post(`pictures/${image.alt}`)).blob());
        if (image.src) return; // A second load has overtaken this one.
        image.src = address;
        await image.decode();
      } catch {
        image.replaceWith(`${image.alt} cannot be shown`);
      } finally {
        URL.revokeObjectURL(address);
      }
    });
  }
}
