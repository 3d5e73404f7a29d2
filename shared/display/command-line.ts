import { printable } from './printable.ts';

/** A command that can be pasted into a shell. */
export function commandLine(words: string[]): string {
  const quoted = (word: string) => (/^[\w./:=@+-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);
  return printable(words.map(quoted).join(' '));
}
