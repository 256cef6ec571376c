// The hook's loop of prompt, command and marks.
'use strict';

const { catchStrayErrors, evaluate } = require('./evaluate.cjs');
const { followFileUses } = require('./files.cjs');
const { takeInterrupt } = require('./interrupts.cjs');
const { TRIGGER, readLine } = require('./prompt.cjs');
const { readFile, restoreSettings } = require('./settings.cjs');
const { mark, markListening, markTyped, stdin } = require('./terminal.cjs');
const { isUnfinished } = require('./unfinished.cjs');
const { Work, currentWork } = require('./work.cjs');

/** The preset's cancel code. It is not evaluated, so it leaves no trace. */
const CANCEL = '.pdk-cancel';
const { cwd, exit } = process;

/** @returns {Promise<string>} the trigger, a whole typed command, or '' if there is none */
async function readCommand() {
  for (let source = ''; ; ) {
    const line = await readLine(source ? '... ' : '> ');
    if (line === '.exit') exit();
    if (line === undefined || line === '.break') return '';
    if (line === TRIGGER && !source) return line;
    source += `${line}\n`;
    if (!isUnfinished(source)) return source;
  }
}

/** @type {InstanceType<typeof Work> | undefined} the work of the newest command */
let work;

/**
 * @param {string} source
 * @returns {Promise<number>} the status
 */
async function run(source) {
  if (source.trim() !== CANCEL) {
    work = new Work();
    return evaluate(source, work);
  }
  work?.cancel();
  return (await work?.isOver()) ? 0 : 1;
}

function directory() {
  try {
    return cwd();
  } catch {
    return ''; // It has been deleted.
  }
}

async function serve() {
  await followFileUses(() => currentWork()?.fileUses);
  for (;;) {
    mark('A');
    const command = await readCommand();
    if (!command.trim()) continue;
    takeInterrupt(); // One that came before the command's start was meant for another.
    if (command === TRIGGER) mark('T');
    else markTyped(command);
    stdin.off('resume', markListening).off('pause', markListening).on('resume', markListening).on('pause', markListening);
    markListening();
    const status = await run(command === TRIGGER ? readFile('code.js') : command);
    catchStrayErrors();
    mark(`E;${status};${directory()}`);
  }
}

restoreSettings();
catchStrayErrors();
process.argv.length = 1;
mark(`H;${process.pid}`);
serve();
