// The log's search box.
import { control, fill, find } from './dom.js';
import { reasonOf } from './logask.js';
import { grouped } from './logline.js';
import { Matches } from './logmatches.js';

const TYPING_PAUSE_MS = 150;
const query = control('#query');
/** @param {string} name */
const isOn = (name) => find(`#${name}`).ariaPressed === 'true';

export class LogSearch {
  /** @type {Matches | undefined} */
  #matches;
  /** @type {Match | undefined} */
  #current;
  #problem = '';
  #moving = Promise.resolve();
  #typing = 0;

  /**
   * @param {import('./logwindow.js').LogWindow} lines
   * @param {(line: number) => Promise<void>} open shows a match
   */
  constructor(lines, open) {
    this.lines = lines;
    this.open = open;
    query.addEventListener('input', () => {
      clearTimeout(this.#typing);
      this.#typing = setTimeout(() => this.start(), TYPING_PAUSE_MS);
    });
    query.addEventListener('keydown', (event) => {
      if (event.key === 'Enter' && !event.isComposing) this.#move(event.shiftKey);
      if (event.key === 'Escape') this.#stop();
    });
    for (const button of [find('#case'), find('#regex')]) {
      button.addEventListener('click', (event) => {
        if (event.detail > 0) query.focus(); // After a click, though not after a key, typing goes on.
        button.ariaPressed = String(!isOn(button.id));
        this.start();
      });
    }
    find('#next').addEventListener('click', () => this.#move(false));
    find('#previous').addEventListener('click', () => this.#move(true));
    find('#cancel').addEventListener('click', () => this.#stop());
  }

  /** @returns {LogQuery} */
  get query() {
    return { find: query.value, case: isOn('case') ? '1' : '', regex: isOn('regex') ? '1' : '' };
  }

  /** @param {URLSearchParams} parameters */
  restore(parameters) {
    query.value = parameters.get('find') ?? '';
    for (const name of ['case', 'regex']) find(`#${name}`).ariaPressed = String(Boolean(parameters.get(name)));
  }

  /**
   * Searches anew, and goes to the first match from the view on, or in the whole log while that is followed.
   * @param {number} [line] is where to look from instead
   */
  start(line = this.lines.following ? 1 : this.#origin()) {
    const matches = this.count();
    if (matches) this.#go(matches, () => matches.after(line - 1));
  }

  /** Searches anew, and leaves the view where it is. */
  count() {
    clearTimeout(this.#typing);
    this.#typing = 0;
    this.#matches?.stop();
    this.#current = undefined;
    this.#problem = '';
    const matches = query.value ? new Matches(this.query, () => this.lines.extent, () => this.#render()) : undefined;
    this.#matches = matches;
    this.lines.highlight(matches?.query);
    matches?.search().catch((error) => this.#fail(matches, error));
    this.#render();
    return matches;
  }

  /** Takes in what a live log has gained. */
  refresh() {
    const matches = this.#matches;
    if (matches && !matches.stopped) matches.refresh().catch((error) => this.#fail(matches, error));
  }

  /** The marked line if that is in view, or else the first that is. */
  #origin() {
    const visible = this.lines.visible();
    return visible.includes(this.lines.marked.from) ? this.lines.marked.from : (visible[0] ?? 1);
  }

  /** @param {boolean} back */
  #move(back) {
    if (this.#typing && !back) return this.start();
    const matches = this.#typing || this.#matches?.stopped ? this.count() : this.#matches;
    if (!matches) return;
    this.#go(matches, () => {
      const line = this.#origin();
      if (back) return matches.before(line);
      return matches.after(line === this.lines.marked.from ? line : line - 1);
    });
  }

  /**
   * Moves take turns, so that each starts from where the last one led.
   * @param {Matches} matches
   * @param {() => Promise<Match | undefined>} locate
   */
  #go(matches, locate) {
    this.#moving = this.#moving
      .then(async () => {
        const match = await locate();
        if (matches !== this.#matches) return;
        this.#current = match;
        if (match) await this.open(match.line);
        this.#render();
      })
      .catch((error) => this.#fail(matches, error));
  }

  #stop() {
    if (!find('#cancel').hidden) this.#matches?.stop();
    this.#render();
  }

  /**
   * @param {Matches} matches
   * @param {unknown} error
   */
  #fail(matches, error) {
    if (matches !== this.#matches || matches.stopped) return;
    matches.stop();
    this.#problem = reasonOf(error);
    this.lines.highlight(undefined);
    this.#render();
  }

  #render() {
    const matches = this.#matches;
    const place = this.#current ? `${grouped(this.#current.place)} of ` : '';
    fill(document, { '#count': this.#problem || (matches ? place + matches.describe() : '') });
    query.ariaInvalid = String(Boolean(this.#problem));
    find('#cancel').hidden = !matches || matches.stopped || matches.through >= this.lines.extent.last;
  }
}
