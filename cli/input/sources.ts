import { createReadStream, readdirSync, readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { DavitError, tooLarge } from '../../shared/model/errors.ts';
import { decodeText } from '../../shared/model/input/text.ts';
import { limits } from '../../shared/model/limits.ts';

export interface Source {
  name: string;
  bytes: Buffer;
  /** The bytes are another program's output, so being empty probably means that the program failed. */
  generated: boolean;
}

/** What to do about a path that holds no plain manifests. It depends on where the path was given. */
export interface Advice {
  onKustomization(folder: string): string;
  onChart(path: string): string;
  onSubfolders: string;
}

const flagAdvice: Advice = {
  onKustomization: (folder) => `Build it with "-k ${folder}".`,
  onChart: (path) => `Use "--chart ${path}" instead of -f.`,
  onSubfolders: 'To read its subfolders, add -R.',
};

const manifestName = /\.(ya?ml|json)$/i;
const kustomizationName = /^kustomization(\.ya?ml)?$/i;
const causes: Record<string, string> = {
  ENOENT: 'there is no such file or folder',
  EACCES: 'permission to read it is denied',
  EISDIR: 'is a folder, not a file',
};

export function unreadable(path: string, error: unknown): DavitError {
  if (error instanceof DavitError) return error;
  const { code = '', message } = error as NodeJS.ErrnoException;
  const cause = /^https?:\/\//.test(path) ? 'URLs are not read; download it, or pipe it to "-f -"' : causes[code];
  return new DavitError('InvalidRequest', `${path}: ${cause ?? message}.`);
}

async function readStream(
  stream: AsyncIterable<Buffer>,
  name: string,
  bytesLeft: number,
  limit: number,
): Promise<Source> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream) {
    size += chunk.length;
    if (size > bytesLeft) throw tooLarge(`${name}: the input`, limit);
    chunks.push(chunk);
  }
  return { name, bytes: Buffer.concat(chunks), generated: true };
}

/** A file, standard input, or a pipe such as `<(helm template)`. Reading stops as soon as `bytesLeft` is used up. */
export async function readSource(
  path: string,
  bytesLeft: number = limits.unpackedBytes,
  limit: number = limits.unpackedBytes,
): Promise<Source> {
  try {
    if (path === '-') return await readStream(process.stdin, 'standard input', bytesLeft, limit);
    const stats = statSync(path);
    if (!stats.isFile()) return await readStream(createReadStream(path), path, bytesLeft, limit);
    if (stats.size > bytesLeft) throw tooLarge(`${path}: the input`, limit);
    return { name: path, bytes: readFileSync(path), generated: path === '/dev/stdin' };
  } catch (error) {
    throw unreadable(path, error);
  }
}

/** A manifest may be called Chart.yaml too, but it has a kind. */
function refuseChart(path: string, advice: Advice): void {
  const isMetadata =
    /(^|[\\/])Chart\.yaml$/.test(path) && !/\b(kind|properties)\b["']?\s*:/i.test(decodeText(readFileSync(path), path));
  if (!isMetadata && !path.endsWith('.tgz')) return;
  const chart = isMetadata ? dirname(path) : path;
  throw new DavitError('InvalidRequest', `${chart}: is a Helm chart. ${advice.onChart(chart)}`);
}

function filesIn(folder: string, recursive: boolean, advice: Advice): string[] {
  const entries = readdirSync(folder, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
  if (entries.some(({ name }) => kustomizationName.test(name))) {
    throw new DavitError('InvalidRequest', `${folder}: holds a kustomization. ${advice.onKustomization(folder)}`);
  }
  if (entries.some(({ name }) => name === 'Chart.yaml')) refuseChart(join(folder, 'Chart.yaml'), advice);
  return entries.flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return recursive ? filesIn(path, true, advice) : [];
    return manifestName.test(entry.name) ? [path] : [];
  });
}

function expand(path: string, recursive: boolean, advice: Advice): string[] {
  try {
    if (path === '-') return [path];
    if (!statSync(path).isDirectory()) {
      refuseChart(path, advice);
      return [path];
    }
    const files = filesIn(path, recursive, advice);
    if (files.length > 0) return files;
  } catch (error) {
    throw unreadable(path, error);
  }
  const next = recursive ? '' : ` ${advice.onSubfolders}`;
  throw new DavitError('InvalidRequest', `${path}: holds no .yaml, .yml or .json file.${next}`);
}

/** What `-f` names, in kubectl's order. */
export async function readSources(paths: string[], recursive = false, advice = flagAdvice): Promise<Source[]> {
  if (paths.indexOf('-') !== paths.lastIndexOf('-')) {
    throw new DavitError('InvalidRequest', 'Standard input can be read only once: pass "-f -" once.');
  }
  const sources: Source[] = [];
  let bytesLeft = limits.unpackedBytes;
  for (const path of paths.flatMap((each) => expand(each, recursive, advice))) {
    const source = await readSource(path, bytesLeft);
    bytesLeft -= source.bytes.length;
    // A failed `build > app.yaml` leaves an empty file. Accepting that beside other files would prune its objects.
    sources.push(source.bytes.length === 0 && paths.includes(path) ? { ...source, generated: true } : source);
  }
  return sources;
}
