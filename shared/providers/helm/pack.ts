// Makes the `archive` of a release from a chart's files, or from a .tgz.
import { gunzipSync } from 'node:zlib';
import { Gzip } from 'fflate';
import { Header } from 'tar/header';
import { Parser } from 'tar/parse';
import { Pax } from 'tar/pax';
import { DavitError } from '../../model/errors.ts';
import { readDocuments } from '../../model/input/documents.ts';
import { decodeText } from '../../model/input/text.ts';
import { isObject } from '../../model/json.ts';
import { maxArchiveBytes, maxUnpackedBytes } from './limits.ts';

/** What tar adds for each entry. Counting it against `maxUnpackedBytes` bounds the number of empty files too. */
export const tarEntryBytes = 512;

export interface ChartFile {
  /** Relative to the chart, with `/` between its parts. */
  path: string;
  size: number;
  read(): Uint8Array;
}

/** The properties that stand for a local chart. Neither depends on where the chart was. */
export interface PackedChart {
  chart: string;
  archive: string;
}

const block = 512;
const chunkBytes = 2 ** 20;

export function chartTooLarge(source: string, state: 'packed' | 'unpacked'): DavitError {
  const limit = (state === 'packed' ? maxArchiveBytes : maxUnpackedBytes) / 2 ** 20;
  const advice = state === 'packed' ? ', or publish the chart to a repository' : '';
  return new DavitError(
    'ServiceLimitExceeded',
    `${source}: the chart is over the limit of ${limit} MiB when ${state}. List what it does not need in .helmignore${advice}.`,
  );
}

function nameIn(chartYaml: Uint8Array | undefined, source: string): string {
  if (!chartYaml) throw new DavitError('InvalidRequest', `${source}: is not a chart, as it has no Chart.yaml.`);
  const file = `${source}/Chart.yaml`;
  const metadata = readDocuments(decodeText(chartYaml, file), file)[0]?.value;
  if (isObject(metadata) && metadata.name && typeof metadata.name !== 'object') return String(metadata.name);
  throw new DavitError('InvalidRequest', `${file}: has no name for the chart.`);
}

function* tarEntry({ path, read }: ChartFile): Generator<Uint8Array> {
  const content = read();
  const entry = { path: `chart/${path}`, size: content.length };
  const header = Buffer.alloc(block);
  const needsPax = new Header({ ...entry, type: 'File', mode: 0o644, mtime: new Date(0) }).encode(header);
  if (needsPax) yield new Pax(entry).encode();
  yield header;
  for (let start = 0; start < content.length; start += chunkBytes) yield content.subarray(start, start + chunkBytes);
  yield Buffer.alloc((block - (content.length % block)) % block);
}

/**
 * The same files give the same bytes on every machine, since another archive would be rendered again. So the entries
 * are sorted and have no times, owners or modes, and fflate compresses them: zlib's output depends on its build.
 */
export function packFiles(files: ChartFile[], source: string): PackedChart {
  const chart = nameIn(files.find(({ path }) => path === 'Chart.yaml')?.read(), source);
  if (files.reduce((sum, { size }) => sum + size, 0) > maxUnpackedBytes) throw chartTooLarge(source, 'unpacked');

  const packed: Uint8Array[] = [];
  let packedBytes = 0;
  const gzip = new Gzip({ mtime: 0 }, (chunk) => {
    packed.push(chunk);
    packedBytes += chunk.length;
    if (packedBytes > maxArchiveBytes) throw chartTooLarge(source, 'packed');
  });
  for (const file of files.toSorted((a, b) => (a.path < b.path ? -1 : 1))) {
    for (const chunk of tarEntry(file)) gzip.push(chunk);
  }
  gzip.push(Buffer.alloc(2 * block), true);
  return { chart, archive: Buffer.concat(packed).toString('base64') };
}

function unzipped(tgz: Uint8Array, source: string): Buffer {
  try {
    return gunzipSync(tgz, { maxOutputLength: maxUnpackedBytes });
  } catch (error) {
    if (error instanceof RangeError) throw chartTooLarge(source, 'unpacked');
    const cause = "is not a whole .tgz. Give a chart's folder, or the file that helm package makes.";
    throw new DavitError('InvalidRequest', `${source}: ${cause}`);
  }
}

/** A packaged chart is sent as it is. Only its name is read here, and the service checks the rest. */
export function packagedChart(tgz: Uint8Array, source: string): PackedChart {
  if (tgz.length > maxArchiveBytes) throw chartTooLarge(source, 'packed');
  let chartYaml: Buffer | undefined;
  const parser = new Parser({
    filter: (path) => /^[^/]+\/Chart\.yaml$/.test(path),
    onReadEntry: (entry) => entry.on('data', (chunk) => (chartYaml = Buffer.concat([chartYaml ?? Buffer.of(), chunk]))),
  });
  parser.end(unzipped(tgz, source));
  return { chart: nameIn(chartYaml, source), archive: Buffer.from(tgz).toString('base64') };
}
