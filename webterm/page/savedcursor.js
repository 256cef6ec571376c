// A saved cursor stays at its place on the screen, in most terminals and in the daemon's
// emulator. xterm.js lets it scroll away with the text, and has no option for that.

/** The private modes that save the cursor when they are set. */
const SAVING_MODES = [1048, 1049];

/**
 * @param {import('../third_party/xterm/xterm.mjs').Terminal} terminal
 * @param {() => boolean} applies is asked at each restoring
 */
export function pinSavedCursor(terminal, applies) {
  const { buffer, parser } = terminal;
  let row = 0;
  // Each handler returns false, so that xterm.js's own runs after it.
  const save = () => {
    if (buffer.active.type === 'normal') row = buffer.normal.cursorY;
    return false;
  };
  const restore = () => {
    const { _core: core } = /** @type {{_core: {buffers: {normal: {savedY: number}}}}} */ (/** @type {unknown} */ (terminal));
    if (applies()) core.buffers.normal.savedY = buffer.normal.baseY + row;
    return false;
  };
  parser.registerEscHandler({ final: '7' }, save);
  parser.registerCsiHandler({ final: 's' }, save);
  parser.registerCsiHandler({ prefix: '?', final: 'h' }, (modes) => SAVING_MODES.some((mode) => modes.includes(mode)) && save());
  parser.registerEscHandler({ final: '8' }, restore);
  parser.registerCsiHandler({ final: 'u' }, restore);
  parser.registerEscHandler({ final: 'c' }, () => {
    row = 0;
    return false;
  });
}
