// Other projects' charts, from the folder in DAVIT_CHARTS.
import { execFile } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { promisify } from 'node:util';

/** Each subfolder with a Chart.yaml, and the flags for the NAME.values.yaml beside it. If there is none, says what is skipped. */
export function realCharts(skipped: string) {
  const root = process.env.DAVIT_CHARTS && resolve(process.env.DAVIT_CHARTS);
  const names = root ? readdirSync(root).filter((name) => existsSync(join(root, name, 'Chart.yaml'))) : [];
  if (names.length === 0) {
    const cause = root ? `DAVIT_CHARTS names ${root}, which has no chart's folder in it` : 'DAVIT_CHARTS is not set';
    process.stderr.write(`${cause}, so ${skipped} are skipped.\n`);
  }
  return names.map((name) => {
    const values = join(root, `${name}.values.yaml`);
    return { name, folder: join(root, name), values: existsSync(values) ? ['--values', values] : [] };
  });
}

/** The real helm on a cluster of the caller's own, whose folder also takes Helm's cache. */
export const helmOn =
  ({ bin, kubeconfig }, namespace: string) =>
  async (...args: string[]): Promise<string> => {
    const options = { env: { HOME: dirname(kubeconfig), KUBECONFIG: kubeconfig }, maxBuffer: 2 ** 28 };
    return (await promisify(execFile)(bin.helm, ['--namespace', namespace, ...args], options)).stdout;
  };
