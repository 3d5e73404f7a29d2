// Real charts beside Helm. Neither tool waits for readiness, both run the hooks, and both wait until objects are gone.
import assert from 'node:assert';
import { delimiter, dirname } from 'node:path';
import { loadAll } from 'js-yaml';
import { helmOn, realCharts } from '../support/real-charts.ts';
import { floorTimes } from './floor.ts';
import { medians, onFreshCluster, report, runs, timesOf, versus, withServe } from './measuring.ts';

/** Each phase, and its target for a chart without hooks. */
const phases = [['install', 1.25], ['unchanged upgrade', 0.4], ['uninstall']];

function davitTimes(davit, { name, folder, values }): Promise<number[]> {
  const apply = ['apply', name, '--chart', folder, '-n', name, '--create-namespace', '--no-wait', ...values].join(' ');
  const applies = (action: string) => async () => assert.deepEqual(Object.keys((await davit(apply)).summary), [action]);
  return timesOf(applies('create'), applies('unchanged'), () => davit(`delete ${name}`));
}

function helmTimes(cluster, { name, folder, values }): Promise<number[]> {
  const helm = helmOn(cluster, name);
  return timesOf(
    () => helm('install', name, folder, '--create-namespace', ...values),
    () => helm('upgrade', name, folder, ...values),
    () => helm('uninstall', name, '--wait'),
  );
}

/** An install has Helm render the chart first, and an uninstall keeps the CRDs in crds/. */
async function chartFloorTimes(cluster, { name, folder, values }): Promise<number[]> {
  const helm = helmOn(cluster, name);
  const render = () => helm('template', name, folder, '--include-crds', '--no-hooks', '--dry-run=server', ...values);
  await cluster.post('/api/v1/namespaces', { metadata: { name } });
  const kept = loadAll(await helm('show', 'crds', folder)).flatMap((definition) => definition?.metadata.name ?? []);
  return floorTimes(cluster, await render(), { namespace: name, render, kept });
}

export async function charts(): Promise<void> {
  const chosen = realCharts('the rows for charts').filter(({ name }) =>
    new RegExp(process.env.BENCH_ONLY ?? '').test(name),
  );
  if (chosen.length === 0) return;
  // Davit renders with the very helm that it is compared with.
  await onFreshCluster(({ bin }) => {
    process.env.PATH = dirname(bin.helm) + delimiter + process.env.PATH;
  });
  for (const chart of chosen) {
    const times = { davit: [], helm: [], floor: [] };
    for (let run = 0; run < runs; run++) {
      times.davit.push(await withServe((afresh) => afresh((davit) => davitTimes(davit, chart))));
      times.helm.push(await onFreshCluster((cluster) => helmTimes(cluster, chart)));
      times.floor.push(await onFreshCluster((cluster) => chartFloorTimes(cluster, chart)));
    }
    const [ours, theirs, floor] = Object.values(times).map(medians);
    for (const [at, [phase, most]] of phases.entries()) {
      report(`${chart.name}, ${phase}: Davit / Helm`, ours[at] / theirs[at], {
        most,
        detail: `${versus(ours[at], theirs[at])}; floor ${(floor[at] / theirs[at]).toPrecision(2)}`,
      });
    }
  }
}
