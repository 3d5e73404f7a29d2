import { stringifyJson } from '../../shared/model/json.ts';
import { printable } from './printable.ts';

let documentPrinted = false;

/** A reader such as `head` may leave early. That is no failure, and the operation is still followed to its end. */
export function ignoreClosedPipes(): void {
  for (const stream of [process.stdout, process.stderr]) {
    stream.on('error', (error: NodeJS.ErrnoException) => {
      if (error.code !== 'EPIPE') process.exitCode = 1;
    });
  }
}

/** Results, on standard output. */
export function print(lines: string[]): void {
  if (lines.length > 0) process.stdout.write(`${lines.join('\n')}\n`);
}

/** Progress, warnings and errors, on standard error. */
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
