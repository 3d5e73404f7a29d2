import { printable } from '../../shared/display/printable.ts';
import type { Operation } from '../../shared/model/operation.ts';
import { renderMemberProgress } from '../render/group/progress.ts';
import { paletteFor, tell } from './output.ts';

interface OperationState
  extends Pick<Operation, 'resource' | 'status' | 'message' | 'waitingOn' | 'rollback' | 'ofGroup'> {
  changes?: Operation['changes'];
  /** Lines that the command adds. */
  remarks?: string[];
}

export interface Progress {
  show(operation: OperationState): void;
  close(): void;
}

const waitsShown = 5;

export function renderProgress({
  resource,
  status,
  message,
  waitingOn,
  rollback,
  ofGroup,
  changes = [],
  remarks = [],
}: OperationState): string[] {
  const waits = waitingOn.map(({ id, reason }) => `${id}: ${reason}`).filter((wait) => !message.includes(wait));
  const more = waits.length > waitsShown ? [`and ${waits.length - waitsShown} more`] : [];
  const details = ofGroup ? renderMemberProgress(changes, waitingOn) : [...waits.slice(0, waitsShown), ...more];
  const undoing = rollback === 'running' && !/^rolling back/i.test(message);
  return [
    `${resource}: ${undoing ? 'rolling back: ' : ''}${message || status}`,
    ...[...details, ...remarks].map((line) => `  ${line}`),
  ].map(printable);
}

/** Breaks a line between words. The cause of a wait comes at its end, so cutting it off would hide what matters. */
export function wrap(line: string, width: number): string[] {
  return line.match(new RegExp(`.{1,${width}}(?= |$)|.{${width}}`, 'gu')) ?? [];
}

/** Progress for a log: new lines at most once a second, so that a quick operation prints only its result. */
function plainProgress(): Progress {
  let lines: string[] = [];
  let shown: string[] = [];
  const timer = setInterval(() => {
    tell(lines.filter((line) => !shown.includes(line)));
    shown = lines;
  }, 1000).unref();
  return {
    show(operation) {
      lines = renderProgress(operation);
    },
    close: () => clearInterval(timer),
  };
}

function liveProgress(): Progress {
  const { cyan, dim } = paletteFor(process.stderr);
  const started = Date.now();
  const spinner = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
  let lines: string[] = [];
  let height = 0;

  const erase = () => (height > 0 ? `\r\x1b[${height}A\x1b[J` : '');
  const draw = () => {
    const elapsed = Date.now() - started;
    const frame = spinner[Math.floor(elapsed / 100) % spinner.length];
    const clock = `${Math.floor(elapsed / 1000)}s`;
    const margin = ' '.repeat(clock.length + 2);
    const width = Math.max((process.stderr.columns || 80) - margin.length - 1, 20);
    const [first = '', ...rest] = lines.flatMap((line) => wrap(line, width)).slice(0, (process.stderr.rows || 24) - 1);
    const block = [`${cyan(frame)} ${dim(clock)} ${first}`, ...rest.map((row) => margin + row)];
    // With wrapping off, a line takes one row however wide it is, so the next frame knows how many to erase.
    process.stderr.write(`${erase()}\x1b[?7l${block.join('\n')}\x1b[?7h\n`);
    height = block.length;
  };
  const timer = setInterval(draw, 100).unref();

  return {
    show(operation) {
      lines = renderProgress(operation);
    },
    close() {
      clearInterval(timer);
      process.stderr.write(erase());
    },
  };
}

export function openProgress(): Progress {
  return process.stderr.isTTY && process.env.TERM !== 'dumb' ? liveProgress() : plainProgress();
}
