import { gunzipSync } from 'node:zlib';
import { Parser, type ReadEntry } from 'tar';
import { clip, DavitError } from '../../../model/errors.ts';
import { maxUnpackedBytes } from '../limits.ts';

/** A chart's files by their paths, without the archive's top folder. */
export type ChartFiles = Map<string, Buffer>;

/** The sizes are Helm's own limits. The others bound the time that writing the files takes. */
const limits = { bytes: maxUnpackedBytes, fileBytes: 5 * 2 ** 20, entries: 20_000, pathLength: 1024 };

/** What is left for the archive and all the archives in it. */
interface Budget {
  bytes: number;
  entries: number;
}

/** Helm ignores a subchart whose name starts with `_` or `.`. Case is ignored, as some file systems ignore it. */
const packedSubchart = /^(charts\/[^/_.][^/]*\/)*charts\/[^/_.][^/]*\.tgz$/iu;
const fileTypes = ['File', 'OldFile', 'ContiguousFile'];

export const quoted = (path: string) => JSON.stringify(clip(path, 200));
const invalid = (message: string) => new DavitError('InvalidRequest', message);
const overLimit = (message: string) => new DavitError('ServiceLimitExceeded', message);

/** Unpacks a chart in memory. A packed subchart becomes a folder, so that helm opens no archive that is unchecked. */
export function unpackChart(archive: Buffer): ChartFiles {
  const files: ChartFiles = new Map();
  const budget: Budget = { bytes: limits.bytes, entries: limits.entries };

  function add(packed: Buffer, subject: string, folder: string): void {
    for (const [name, content] of filesIn(packed, subject, budget)) {
      const path = folder + name;
      if (path.length > limits.pathLength) throw invalid(`${subject} holds a path that is too long: ${quoted(path)}.`);
      if (packedSubchart.test(path)) add(content, `The subchart ${quoted(path)}`, `${path.slice(0, -4)}-tgz/`);
      else files.set(path, content);
    }
    if (!files.has(`${folder}Chart.yaml`)) {
      throw invalid(`${subject} has no Chart.yaml in its top folder. Make it with "helm package".`);
    }
  }
  add(archive, "The chart's archive", '');
  return files;
}

function filesIn(packed: Buffer, subject: string, budget: Budget): [string, Buffer][] {
  const files: [string, Buffer][] = [];
  let problem: DavitError | undefined;

  function read(entry: ReadEntry): void {
    if (--budget.entries < 0) throw overLimit(`The chart holds more than ${limits.entries} files and folders.`);
    if (entry.type === 'Directory') return;
    const path = pathOf(entry, subject);
    if (!path) return;
    const chunks: Buffer[] = [];
    entry.on('end', () => files.push([path, Buffer.concat(chunks)])).on('data', (chunk) => chunks.push(chunk));
  }

  const tar = decompress(packed, subject, budget);
  // The parser works synchronously, as long as every entry is read at once.
  const parser = new Parser({ strict: true, brotli: false, zstd: false });
  parser.on('error', () => (problem ??= notArchive(subject)));
  parser.on('entry', (entry: ReadEntry) => {
    try {
      read(entry);
      entry.resume();
    } catch (error) {
      // An entry that is not resumed stops the parser.
      problem ??= error as DavitError;
    }
  });
  parser.end(tar);
  if (problem) throw problem;
  return files;
}

const notArchive = (subject: string) => invalid(`${subject} is not a whole .tgz file. Make it with "helm package".`);

function decompress(packed: Buffer, subject: string, budget: Budget): Buffer {
  let tar: Buffer;
  try {
    tar = gunzipSync(packed, { maxOutputLength: Math.max(budget.bytes, 1) });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ERR_BUFFER_TOO_LARGE') throw notArchive(subject);
    throw overLimit(`The chart is over Helm's limit of ${limits.bytes / 2 ** 20} MiB when it is unpacked.`);
  }
  budget.bytes -= tar.length;
  // The parser would undo a second compression by itself, outside the budget.
  if (tar[0] === 0x1f && tar[1] === 0x8b) throw notArchive(subject);
  return tar;
}

/** Checks an entry, and gives its path below the top folder. That is empty for a file beside the folder. */
function pathOf({ path, type, size }: ReadEntry, subject: string): string {
  if (!fileTypes.includes(type)) {
    const what = type.endsWith('Link') ? 'a link' : 'something that is not a file';
    throw invalid(`${subject} holds ${what}: ${quoted(path)}. A chart may hold only files and folders.`);
  }
  const steps = path.split(/[/\\]/);
  if (steps[0] === '' || steps.includes('..') || /^[a-z]:[/\\]/i.test(path)) {
    throw invalid(`${subject} holds a path that leaves the chart: ${quoted(path)}.`);
  }
  if (size > limits.fileBytes) {
    throw overLimit(
      `${subject} holds ${quoted(path)}, which is over Helm's limit of ${limits.fileBytes / 2 ** 20} MiB.`,
    );
  }
  return steps.filter((step, index) => index > 0 && step !== '' && step !== '.').join('/');
}
