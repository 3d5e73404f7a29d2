import assert from 'node:assert';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import pMap from 'p-map';
import { busOf } from '../support/bus.ts';
import { davitTimes } from './commands.ts';
import { davitIn, median, onFreshCluster, report, runs, seconds, versus, withServe } from './measuring.ts';
import { meteredStack } from './metered-stack.ts';
import { storeResources } from './stored-resources.ts';
import { configMaps, workloads } from './workloads.ts';

export async function objects(): Promise<void> {
  const times = { 500: [], 5000: [] };
  await withServe(async (afresh) => {
    const life = (count: number) => afresh((davit, folder) => davitTimes(davit, folder, configMaps(count)));
    // A new server's slow start would flatter the ratio.
    await life(500);
    for (let run = 0; run < runs; run++) {
      for (const [count, all] of Object.entries(times)) all.push(await life(Number(count)));
    }
  });
  for (const [at, phase] of ['first apply', 'unchanged', 'delete'].entries()) {
    const [few, many] = Object.values(times).map((all) => median(all.map((life) => life[at])));
    report(`5,000 / 500 ConfigMaps, ${phase}`, many / few, { most: 12, detail: versus(many, few) });
  }
}

export const memory = () =>
  onFreshCluster(async (cluster, folder) => {
    const stack = await meteredStack(cluster, folder);
    const davit = davitIn(folder, stack.env);
    const { invocations } = await stack
      .measure(async () => {
        for (const word of ['old', 'new']) {
          writeFileSync(join(folder, 'all.yaml'), configMaps(5000).replaceAll('some', word));
          await davit('apply all -f all.yaml');
        }
        await busOf({ aws: stack.stack.aws, dataDir: stack.dataDir }).deliver('sweep', {});
        await davit('delete all');
        await davitTimes(davit, folder, workloads().at(-1).text);
      })
      .finally(stack.stop);
    for (const name of new Set(invocations.map((invocation) => invocation.name))) {
      const { megabytes, given } = invocations.findLast((invocation) => invocation.name === name);
      report(`Peak memory of ${name} / what it is given`, megabytes / given, {
        most: 0.5,
        detail: `${megabytes.toFixed(0)} of ${given} MB`,
      });
    }
  });

export const stored = () =>
  withServe((afresh) =>
    afresh(async (davit, folder) => {
      const apply = (name: string) => {
        writeFileSync(join(folder, 'one.yaml'), configMaps(1, name));
        return seconds(() => davit(`apply ${name} -f one.yaml`));
      };
      const typical = async (prefix: string) =>
        median(await pMap(Array(21).keys(), (index) => apply(`${prefix}-${index}`), { concurrency: 1 }));
      await apply('first');
      await typical('warm');
      await storeResources(folder, 22, 100);
      const few = await typical('few');
      await storeResources(folder, 121, 10_000);
      assert.equal((await davit('list')).items.length, 10_000);
      const many = await typical('many');
      report('One-object apply, 10,000 / 100 resources stored', many / few, { most: 1.5, detail: versus(many, few) });
    }),
  );
