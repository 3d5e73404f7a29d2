import { readFileSync } from 'node:fs';
import { join } from 'node:path';

const folder = process.env.DAVIT_CORPUS;

/** Whether other projects' manifests and recorded answers are at hand. If not, says what is skipped. */
export function hasCorpus(tests: string): boolean {
  if (!folder) process.stderr.write(`DAVIT_CORPUS is not set, so the tests of ${tests} are skipped.\n`);
  return Boolean(folder);
}

export const corpusPath = (file: string): string => join(folder, file);
export const corpusText = (file: string): string => readFileSync(corpusPath(file), 'utf8');
