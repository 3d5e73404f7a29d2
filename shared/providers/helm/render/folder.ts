import { mkdirSync, writeFileSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { DavitError } from '../../../model/errors.ts';
import { type ChartFiles, quoted } from './archive.ts';

/** Where the chart is, within the folder. */
export const chartFolder = 'chart';

/** Writes the chart into a folder that only this user can read, and removes the folder after `use`. */
export async function withFolder<Result>(files: ChartFiles, use: (folder: string) => Promise<Result>): Promise<Result> {
  const folder = await mkdtemp(join(tmpdir(), 'davit-render-'));
  try {
    // Helm applies .helmignore to a folder but not to an archive, whose files it has already been applied to.
    for (const [path, content] of files) if (path !== '.helmignore') write(folder, path, content);
    return await use(folder);
  } finally {
    await rm(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}

function write(folder: string, path: string, content: Buffer): void {
  const file = join(folder, chartFolder, path);
  try {
    mkdirSync(dirname(file), { recursive: true });
    // On a file system that ignores case, a second name must not replace a file that has been checked.
    writeFileSync(file, content, { flag: 'wx' });
  } catch (error) {
    const { code = '' } = error as NodeJS.ErrnoException;
    const isChartsFault = ['EEXIST', 'EISDIR', 'ENOTDIR', 'ENAMETOOLONG', 'ERR_INVALID_ARG_VALUE'].includes(code);
    const message = `The chart's ${quoted(path)} cannot be written to a temporary folder (${code}).`;
    throw new DavitError(isChartsFault ? 'InvalidRequest' : 'InternalFailure', message);
  }
}
