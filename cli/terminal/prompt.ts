import { openSync } from 'node:fs';
import { isatty, ReadStream } from 'node:tty';

/** The keyboard, if a person is there. When manifests were piped in, it is the controlling terminal. */
export function openKeyboard(inputWasPiped: boolean): NodeJS.ReadStream | undefined {
  if (!process.stderr.isTTY) return undefined;
  if (!inputWasPiped) return isatty(0) ? process.stdin : undefined;
  try {
    return new ReadStream(openSync('/dev/tty', 'r'));
  } catch {
    return undefined;
  }
}

export async function askYes(keyboard: NodeJS.ReadStream, question: string): Promise<boolean> {
  const { createInterface } = await import('node:readline');
  process.stderr.write(`${question} [y/N] `);
  const lines = createInterface({ input: keyboard, terminal: false });
  const answer = await lines[Symbol.asyncIterator]().next();
  lines.close();
  return /^y(es)?$/i.test(String(answer.value).trim());
}
