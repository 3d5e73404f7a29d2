import picocolors from 'picocolors';
import { printable } from '../../shared/display/printable.ts';
import { stringifyJson } from '../../shared/model/json.ts';

export type Palette = ReturnType<typeof picocolors.createColors>;

/** Decides on colour for one stream. picocolors itself looks only at standard output, and colours every CI log. */
export function paletteFor(stream: { isTTY?: boolean }, env = process.env): Palette {
  if (env.NO_COLOR) return picocolors.createColors(false);
  if (env.FORCE_COLOR) return picocolors.createColors(!['0', 'false'].includes(env.FORCE_COLOR));
  return picocolors.createColors(stream.isTTY === true && env.TERM !== 'dumb');
}

let documentPrinted = false;

/** A reader such as `head` may close the pipe early. The command ignores that, and still follows the operation. */
export function ignoreClosedPipes(): void {
  for (const stream of [process.stdout, process.stderr]) {
    stream.on('error', (error: NodeJS.ErrnoException) => {
      if (error.code !== 'EPIPE') process.exitCode = 1;
    });
  }
}

/** Prints results on standard output. */
export function print(lines: string[]): void {
  if (lines.length > 0) process.stdout.write(`${lines.join('\n')}\n`);
}

/** Prints progress, warnings and errors on standard error. */
export function tell(lines: string[]): void {
  if (lines.length > 0) process.stderr.write(`${lines.join('\n')}\n`);
}

/** Prints the one JSON document. Returns false if there has been one already. */
export function printJson(value: unknown): boolean {
  if (documentPrinted) return false;
  documentPrinted = true;
  print(stringifyJson(value, 2).split('\n').map(printable));
  return true;
}
