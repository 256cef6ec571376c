// Finding text in the terminal and its scrollback.
import { SearchAddon } from '../third_party/addon-search/addon-search.mjs';
import { control, fill, find } from './dom.js';
import { isCopyKey } from './keys.js';

const decorations = {
  matchBorder: '#d9a520',
  matchOverviewRuler: '#d9a520',
  activeMatchBackground: '#f0c24b',
  activeMatchBorder: '#d9a520',
  activeMatchColorOverviewRuler: '#d9a520',
};

/**
 * @param {import('../third_party/xterm/xterm.mjs').Terminal} terminal
 * @returns {() => void} opens the search box
 */
export function addSearch(terminal) {
  const addon = new SearchAddon();
  terminal.loadAddon(addon);
  const box = find('#search');
  const query = control('#query');
  const next = (incremental = false) => addon.findNext(query.value, { decorations, incremental });
  const previous = () => addon.findPrevious(query.value, { decorations });
  const open = () => {
    box.hidden = false;
    query.focus();
    query.select();
  };
  const close = () => {
    box.hidden = true;
    addon.clearDecorations();
    terminal.clearSelection();
    terminal.focus();
  };

  /** @param {KeyboardEvent} event A part of the query that the person has selected goes before the match. */
  const copiesQuery = ({ target, shiftKey }) => {
    const selected = (query.selectionEnd ?? 0) - (query.selectionStart ?? 0);
    return target === query && !shiftKey && selected > 0 && selected < query.value.length;
  };

  addon.onDidChangeResults(({ resultIndex, resultCount }) => {
    const count = resultIndex < 0 ? `${resultCount}+` : `${resultIndex + 1} of ${resultCount}`;
    fill(box, { output: resultCount > 0 ? count : query.value && 'Not in the terminal' });
  });
  query.addEventListener('input', () => {
    fill(box, { output: '' });
    next(true);
  });
  box.addEventListener('keydown', (event) => {
    if (event.key === 'Escape') close();
    else if (event.key === 'Enter' && event.target === query) (event.shiftKey ? previous : next)();
    else if (isCopyKey(event) && terminal.hasSelection() && !copiesQuery(event)) {
      event.preventDefault();
      void navigator.clipboard.writeText(terminal.getSelection());
    }
  });
  // New output makes the add-on select its match again, which would undo the person's own selection.
  find('#terminal').addEventListener('mousedown', () => {
    addon.clearDecorations();
    fill(box, { output: '' });
  }, { capture: true });
  find('#find').addEventListener('click', open);
  find('#next').addEventListener('click', () => next());
  find('#previous').addEventListener('click', previous);
  find('#close-search').addEventListener('click', close);
  return open;
}
