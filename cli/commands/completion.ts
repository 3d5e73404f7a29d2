import { homedir } from 'node:os';
import type { Command } from 'commander';
import { printable } from '../../shared/display/printable.ts';
import { type Cursor, cursorIn, type Word } from '../completion/expected.ts';
import { type Shell, scripts } from '../completion/scripts.ts';
import type { GlobalFlags } from '../flags.ts';
import { print, printJson } from '../terminal/output.ts';

/** How long a user may be kept at the prompt by a server that does not answer. */
const patienceMs = 2000;

/** Prints the shell's script, or, for that script, what can complete the last of the words. */
export async function completion(program: Command, shell: Shell, words: string[], flags: GlobalFlags): Promise<void> {
  const lines = words.length === 0 ? [scripts[shell]] : await answer(program, shell, words.slice(1));
  if (flags.json) printJson({ text: lines.join('\n') });
  else print(lines);
}

async function answer(program: Command, shell: Shell, typed: string[]): Promise<string[]> {
  const cursor = cursorIn(program, wordsOf(shell, typed));
  const { expected, start } = cursor;
  if (expected === 'files' || expected === 'folders') return [expected];
  const words = Array.isArray(expected) ? expected : await namesFor(cursor).catch(() => []);
  // A name with a control character could break the answer's lines, or drive the terminal.
  const fitting = words.filter(({ text }) => text.startsWith(start) && printable(text) === text);
  return ['words', ...fitting.map(({ text, description = '' }) => `${text}\t${printable(description)}`)];
}

/** The shells pass words as typed, with their quotes and tilde. Bash also makes three words of `--flag=value`. */
function wordsOf(shell: Shell, typed: string[]): string[] {
  const joined =
    shell === 'bash' ? typed.flatMap((word, at) => (word !== '=' ? word : at < typed.length - 1 ? [] : '')) : typed;
  return joined.map((word) => word.replace(/\\(.)|["']/gs, '$1').replace(/^~(?=\/)/, homedir));
}

async function namesFor({ expected, start, resource = '', data }: Cursor): Promise<Word[]> {
  // An abort signal would not stop the search for AWS credentials.
  setTimeout(() => process.exit(), patienceMs).unref();
  const davit = (await import('./operate.ts')).clientFor({ data });
  const word = (text: string, description?: string): Word => ({ text, description });
  if (expected === 'types') return (await davit.types()).items.map(({ name, description }) => word(name, description));
  if (expected === 'connections') return (await davit.connections()).map(({ name, provider }) => word(name, provider));
  if (expected === 'objects') return (await davit.get(resource)).objects.map(({ id }) => word(id));
  return (await davit.list({ prefix: start })).map(({ name, type }) => word(name, type));
}
