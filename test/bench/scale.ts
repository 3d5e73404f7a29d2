import assert from 'node:assert';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import pMap from 'p-map';
import { davitTimes } from './commands.ts';
import { median, report, runs, seconds, versus, withServe } from './measuring.ts';
import { storeResources } from './stored-resources.ts';
import { configMaps } from './workloads.ts';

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
