// Real charts beside Helm. Neither tool waits for readiness, both run the hooks, and both wait until objects are gone.
import assert from 'node:assert';
import { delimiter, dirname } from 'node:path';
import { helmOn, realCharts } from '../support/real-charts.ts';
import { median, onFreshCluster, report, runs, seconds, versus, withServe } from './measuring.ts';

const phases = ['install', 'unchanged upgrade', 'uninstall'];

async function davitTimes(davit, { name, folder, values }): Promise<number[]> {
  const apply = ['apply', name, '--chart', folder, '-n', name, '--create-namespace', '--no-wait', ...values].join(' ');
  const applies = async (action: string) => assert.deepEqual(Object.keys((await davit(apply)).summary), [action]);
  return [
    await seconds(() => applies('create')),
    await seconds(() => applies('unchanged')),
    await seconds(() => davit(`delete ${name}`)),
  ];
}

async function helmTimes(cluster, { name, folder, values }): Promise<number[]> {
  const helm = helmOn(cluster, name);
  return [
    await seconds(() => helm('install', name, folder, '--create-namespace', ...values)),
    await seconds(() => helm('upgrade', name, folder, ...values)),
    await seconds(() => helm('uninstall', name, '--wait')),
  ];
}

export async function charts(): Promise<void> {
  const chosen = realCharts('the rows for charts').filter(({ name }) => name.includes(process.env.BENCH_ONLY ?? ''));
  if (chosen.length === 0) return;
  // Davit renders with the very helm that it is compared with.
  await onFreshCluster(({ bin }) => {
    process.env.PATH = dirname(bin.helm) + delimiter + process.env.PATH;
  });
  for (const chart of chosen) {
    const times = { davit: [], helm: [] };
    const cold = await withServe(async (afresh) => {
      const ours = () => afresh((davit) => davitTimes(davit, chart));
      const first = await ours();
      for (let run = 0; run < runs; run++) {
        times.davit.push(await ours());
        times.helm.push(await onFreshCluster((cluster) => helmTimes(cluster, chart)));
      }
      return first;
    });
    const middle = (tool: string, phase: number) => median(times[tool].map((all) => all[phase]));
    const row = (label: string, ours: number, theirs: number) =>
      report(`${chart.name}, ${label}`, ours / theirs, { detail: versus(ours, theirs) });
    for (const [at, phase] of phases.entries()) row(`${phase}: Davit / Helm`, middle('davit', at), middle('helm', at));
    row('install by a new server', cold[0], middle('helm', 0));
  }
}
