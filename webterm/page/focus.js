// Giving the focus back to the terminal, so that the next Enter does not press a button again.

/** These act on the program, so whoever presses one wants to type next, even by keyboard. */
const ACTIONS = '#interrupt, #reset, #stop, #fit';

/** @param {import('../third_party/xterm/xterm.mjs').Terminal} terminal */
export function returnFocusTo(terminal) {
  // This runs before a button's own handler, which may move the focus on, as Find does.
  // A dialog that the handler opens gives it back to the terminal when it closes.
  const afterPress = (/** @type {MouseEvent} */ event) => {
    const pressed = event.target instanceof Element && event.target.closest('button, #read-only');
    if (!pressed || pressed.closest('dialog, #search, #keys')) return;
    // A tap on a lesser button must not bring up a phone's keyboard.
    const byMouse = event instanceof PointerEvent && event.pointerType === 'mouse';
    if (byMouse || pressed.matches(ACTIONS)) terminal.focus();
  };
  addEventListener('click', afterPress, { capture: true });
}
