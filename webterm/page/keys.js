// The few keys that are the page's rather than the program's, and the on-screen ones.
import { find } from './dom.js';

const isApple = /Mac|iPhone|iPad/.test(navigator.userAgent);

/** @param {KeyboardEvent} event */
export const isCopyKey = (event) => event.key.toLowerCase() === 'c' && (isApple ? event.metaKey : event.ctrlKey) && !event.altKey;

/**
 * @param {import('../third_party/xterm/xterm.mjs').Terminal} terminal
 * @param {() => void} openSearch
 */
export function addKeys(terminal, openSearch) {
  addEventListener('keydown', (event) => {
    if (event.key.toLowerCase() === 'f' && (isApple ? event.metaKey : event.ctrlKey && event.shiftKey)) {
      event.preventDefault();
      openSearch();
    }
  });

  // Returning false leaves a key to the browser.
  terminal.attachCustomKeyEventHandler((event) => {
    if (event.type !== 'keydown' || !event.ctrlKey || event.altKey) return true;
    const key = event.key.toLowerCase();
    if (key === ']') {
      event.preventDefault();
      find('#read-only').focus();
      return false;
    }
    if (isApple) return true;
    if (key === 'c' && (event.shiftKey || terminal.hasSelection())) {
      event.preventDefault();
      if (terminal.hasSelection()) void navigator.clipboard.writeText(terminal.getSelection());
      terminal.clearSelection();
      return false;
    }
    // An editor has its own use for Ctrl-V.
    if (key === 'v') return !event.shiftKey && terminal.buffer.active.type === 'alternate';
    return !(key === 'f' && event.shiftKey);
  });

  for (const button of find('#keys').querySelectorAll('button')) {
    button.addEventListener('pointerdown', (event) => event.preventDefault()); // so that a phone's keyboard stays up
    button.addEventListener('click', () => {
      const { code, arrow } = button.dataset;
      terminal.input(arrow ? `\x1b${terminal.modes.applicationCursorKeysMode ? 'O' : '['}${arrow}` : String.fromCharCode(Number(code)));
    });
  }
}
