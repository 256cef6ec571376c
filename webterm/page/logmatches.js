// The matches of one query. The server counts them a few megabytes at a time, and only
// those counts are kept, so a million matches take no more memory than one.
import { ask } from './logask.js';
import { counted } from './logline.js';

export class Matches {
  /** @type {Tally[]} in order, with no line left out between them */
  #tallies = [];
  #stopper = new AbortController();
  /** @type {Promise<void> | undefined} the step that is under way */
  #step;
  #outdated = false;
  /** How far the log has been searched. */
  through = 0;

  /**
   * @param {LogQuery} query
   * @param {() => LogExtent} extent
   * @param {() => void} progressed
   */
  constructor(query, extent, progressed) {
    this.query = query;
    this.extent = extent;
    this.progressed = progressed;
  }

  get count() {
    return total(this.#tallies);
  }

  get stopped() {
    return this.#stopper.signal.aborted;
  }

  stop() {
    this.#stopper.abort();
  }

  /**
   * @param {number} from
   * @param {number} [to]
   * @returns {Promise<Tally>}
   */
  #tally(from, to) {
    return ask('tally', { ...this.query, from, to }, this.#stopper.signal);
  }

  /** Counts the next lines, after those that a live log may have changed. */
  async #countMore() {
    const { first, last } = this.extent();
    let from = Math.max(this.through + 1, first);
    if (this.#outdated) {
      this.#outdated = false;
      this.#tallies = this.#tallies.filter(({ to }) => to >= first);
      const [oldest] = this.#tallies;
      if (oldest && oldest.from < first) this.#tallies[0] = await this.#tally(first, oldest.to);
      from = this.#tallies.find(({ editable }) => editable)?.from ?? from;
    }
    const tally = await this.#tally(from);
    this.#tallies = this.#tallies.filter(({ to }) => to < from);
    if (tally.to >= from) this.#tallies.push(tally);
    this.through = tally.to >= from ? tally.to : last;
  }

  /**
   * Counts to the end of the log. Several callers share its steps.
   * @param {() => unknown} [isEnough]
   */
  async search(isEnough) {
    while ((this.#outdated || this.through < this.extent().last) && !isEnough?.()) {
      this.#step ??= this.#countMore().finally(() => (this.#step = undefined));
      await this.#step;
      this.progressed();
    }
  }

  /** Takes in a change of the log: its oldest lines may have gone, and its last been rewritten. */
  refresh() {
    this.#outdated = true;
    return this.search();
  }

  /**
   * @param {number} line
   * @returns {Promise<Match | undefined>} the first match after it, or else the log's first
   */
  async after(line) {
    const holder = () => this.#tallies.find(({ last }) => last > line);
    await this.search(holder);
    const tally = holder();
    if (!tally) return line > 0 ? this.after(0) : undefined;
    const rest = tally.first > line ? tally : await this.#tally(line + 1, tally.to);
    return rest.count ? { line: rest.first, place: this.#countBefore(tally) + tally.count - rest.count + 1 } : undefined;
  }

  /**
   * @param {number} line
   * @returns {Promise<Match | undefined>} the last match before it, or else the log's last
   */
  async before(line) {
    await this.search(() => this.through >= line);
    const tally = this.#tallies.findLast(({ count, first }) => count > 0 && first < line);
    if (!tally) return line < Infinity ? this.before(Infinity) : undefined;
    const start = tally.last < line ? tally : await this.#tally(tally.from, line - 1);
    return start.count ? { line: start.last, place: this.#countBefore(tally) + start.count } : undefined;
  }

  /** @param {Tally} tally */
  #countBefore(tally) {
    return total(this.#tallies.filter(({ to }) => to < tally.from));
  }

  /** The count in words, which say so while it is that of a part of the log. */
  describe() {
    const { first, last, dropped, lost } = this.extent();
    const lines = counted(this.count, 'matching line');
    if (this.through >= last) return `${this.count ? lines : 'No match'}${dropped || lost ? ' in what is kept' : ''}`;
    const percent = Math.max(0, Math.floor((100 * (this.through - first + 1)) / (last - first + 1)));
    return this.stopped ? `${lines} in the first ${percent}%; stopped` : `${lines} so far (${percent}% searched)`;
  }
}

/** @param {Tally[]} tallies */
const total = (tallies) => tallies.reduce((sum, { count }) => sum + count, 0);
