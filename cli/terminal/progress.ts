import type { Operation } from '../../shared/model/operation.ts';
import { paletteFor } from './palette.ts';
import { printable } from './printable.ts';
import { tell } from './streams.ts';

export type Standing = Pick<Operation, 'resource' | 'status' | 'message' | 'waitingOn' | 'rollback'>;

export interface Progress {
  show(standing: Standing): void;
  close(): void;
}

const waitsShown = 5;

export function renderStanding({ resource, status, message, waitingOn, rollback }: Standing): string[] {
  const waits = waitingOn.map(({ id, reason }) => `${id}: ${reason}`).filter((wait) => !message.includes(wait));
  return [
    `${resource}: ${rollback === 'running' ? 'rolling back: ' : ''}${message || status}`,
    ...waits.slice(0, waitsShown).map((wait) => `  ${wait}`),
    ...(waits.length > waitsShown ? [`  and ${waits.length - waitsShown} more`] : []),
  ].map(printable);
}

function plainProgress(): Progress {
  let shown: string[] = [];
  return {
    show(standing) {
      const lines = renderStanding(standing);
      tell(lines.filter((line) => !shown.includes(line)));
      shown = lines;
    },
    close() {},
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
    const [first = '', ...rest] = lines;
    const frame = spinner[Math.floor(elapsed / 100) % spinner.length];
    const block = [`${cyan(frame)} ${dim(`${Math.floor(elapsed / 1000)}s`)} ${first}`, ...rest.map(dim)];
    // With wrapping off, a line takes one row however wide it is, so the next frame knows how many to erase.
    process.stderr.write(`${erase()}\x1b[?7l${block.join('\n')}\x1b[?7h\n`);
    height = block.length;
  };
  const timer = setInterval(draw, 100).unref();

  return {
    show(standing) {
      lines = renderStanding(standing);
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
