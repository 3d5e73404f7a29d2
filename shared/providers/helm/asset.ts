// `ChartS3Uri`: a chart's .tgz, or the zip that the CDK makes of a chart's folder.
import { type UnzipFileFilter, unzipSync } from 'fflate';
import { DavitError } from '../../model/errors.ts';
import { decodeText } from '../../model/input/text.ts';
import { type Ignores, readHelmIgnore } from './helmignore.ts';
import { maxUnpackedBytes } from './limits.ts';
import { chartTooLarge, type PackedChart, packagedChart, packFiles, tarEntryBytes } from './pack.ts';

/** The files that `wanted` picks. Their sizes are checked before they are unpacked, and fflate never exceeds them. */
function unzip(zip: Uint8Array, source: string, wanted: (path: string) => boolean): Record<string, Uint8Array> {
  let bytes = 0;
  const filter: UnzipFileFilter = ({ name, size, originalSize }) => {
    if (name.endsWith('/')) return false;
    if (name.split(/[\\/]/).some((part) => ['', '.', '..'].includes(part))) {
      throw new DavitError('InvalidRequest', `${source}: holds ${JSON.stringify(name)}, which is no path in a chart.`);
    }
    if (!wanted(name)) return false;
    bytes += tarEntryBytes + Math.max(size, originalSize);
    if (bytes > maxUnpackedBytes) throw chartTooLarge(source, 'unpacked');
    return true;
  };
  try {
    return unzipSync(zip, { filter });
  } catch (error) {
    if (error instanceof DavitError) throw error;
    throw new DavitError('InvalidRequest', `${source}: is a damaged zip.`);
  }
}

/** A zip need not list its folders, so each file is checked along with the folders above it. */
function isIgnored(path: string, ignores: Ignores): boolean {
  const parts = path.split('/');
  return parts.some((_, at) => ignores(parts.slice(0, at + 1).join('/'), at < parts.length - 1));
}

export function chartInAsset(asset: Uint8Array, source: string): PackedChart {
  if (Buffer.from(asset.subarray(0, 2)).toString() !== 'PK') return packagedChart(asset, source);
  const rulesFile = `${source}/.helmignore`;
  const rules = unzip(asset, source, (path) => path === '.helmignore')['.helmignore'] ?? Buffer.of();
  const ignores = readHelmIgnore(decodeText(rules, rulesFile), rulesFile);
  const files = Object.entries(unzip(asset, source, (path) => !isIgnored(path, ignores)));
  return packFiles(
    files.map(([path, content]) => ({ path, size: content.length, read: () => content })),
    source,
  );
}
