import { existsSync, readdirSync, readFileSync, realpathSync, type Stats, statSync } from 'node:fs';
import { join } from 'node:path';
import { DavitError } from '../../shared/model/errors.ts';
import { decodeText } from '../../shared/model/input/text.ts';
import { readHelmIgnore } from '../../shared/providers/helm/helmignore.ts';
import { maxArchiveBytes, maxUnpackedBytes } from '../../shared/providers/helm/limits.ts';
import {
  type ChartFile,
  chartTooLarge,
  type PackedChart,
  packagedChart,
  packFiles,
  tarEntryBytes,
} from '../../shared/providers/helm/pack.ts';
import { unreadable } from './sources.ts';

function reading<Result>(path: string, read: (path: string) => Result): Result {
  try {
    return read(path);
  } catch (error) {
    throw unreadable(path, error);
  }
}

const contentOf = (path: string) => reading(path, () => readFileSync(path));
const refusal = (path: string, cause: string) => new DavitError('InvalidRequest', `${path}: ${cause}`);

/** The files that `helm package` would take. Like Helm, this follows symbolic links, also out of the folder. */
function filesOf(root: string): ChartFile[] {
  const rulesFile = join(root, '.helmignore');
  const ignores = readHelmIgnore(existsSync(rulesFile) ? decodeText(contentOf(rulesFile), rulesFile) : '', rulesFile);
  const files: ChartFile[] = [];
  let bytes = 0;

  function visit(path: string, ancestors: string[]): void {
    const whole = join(root, path);
    const stats: Stats | undefined = reading(whole, () => statSync(whole, { throwIfNoEntry: false }));
    if (path && ignores(path, stats?.isDirectory() ?? false)) return;
    if (!stats) throw refusal(whole, 'is a link to nothing. Remove it, or list it in .helmignore.');
    bytes += tarEntryBytes + (stats.isFile() ? stats.size : 0);
    if (bytes > maxUnpackedBytes) throw chartTooLarge(root, 'unpacked');
    if (stats.isFile()) return void files.push({ path, size: stats.size, read: () => contentOf(whole) });
    if (!stats.isDirectory()) throw refusal(whole, 'is neither a file nor a folder. List it in .helmignore.');

    const real = realpathSync(whole);
    if (ancestors.includes(real)) throw refusal(whole, 'links to a folder that holds it. List it in .helmignore.');
    for (const name of reading(whole, () => readdirSync(whole))) {
      visit(path ? `${path}/${name}` : name, [...ancestors, real]);
    }
  }

  visit('', []);
  if (files.some(({ path }) => path === 'Chart.yaml')) return files;
  throw refusal(rulesFile, 'leaves out Chart.yaml. In Helm, "!PATTERN" leaves out everything that does not match.');
}

/** Packs a chart's folder, or reads its .tgz. */
export function readLocalChart(path: string): PackedChart {
  const stats = reading(path, () => statSync(path));
  if (stats.isDirectory()) {
    if (existsSync(join(path, 'Chart.yaml'))) return packFiles(filesOf(path), path);
    throw refusal(path, 'is not a chart, as it has no Chart.yaml. For a folder of manifests, use -f.');
  }
  if (!stats.isFile()) throw refusal(path, "is neither a chart's folder nor a .tgz file.");
  if (stats.size > maxArchiveBytes) throw chartTooLarge(path, 'packed');
  return packagedChart(contentOf(path), path);
}
