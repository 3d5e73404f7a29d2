// The peak memory of every function, each in a process of its own and on the largest input that reaches it.
import assert from 'node:assert';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { delimiter, dirname, join, resolve } from 'node:path';
import { json } from 'node:stream/consumers';
import { busOf } from '../support/bus.ts';
import { realCharts } from '../support/real-charts.ts';
import { applyingGroup } from './groups.ts';
import { davitIn, onFreshCluster, report } from './measuring.ts';
import { meteredStack } from './metered-stack.ts';
import { configMaps, workloads } from './workloads.ts';

/** An event holds 256 KB, which is about this many of these objects. */
const perEvent = 200;

async function createByStack(bus): Promise<void> {
  const bucket = createServer();
  await once(bucket.listen(0, '127.0.0.1'), 'listening');
  const answered = once(bucket, 'request');
  await bus.deliver('cloudformation', {
    RequestType: 'Create',
    RequestId: randomUUID(),
    StackId: `arn:aws:cloudformation:us-east-1:000000000000:stack/bench/${randomUUID()}`,
    LogicalResourceId: 'App',
    ResourceType: 'Custom::DavitResource',
    ResponseURL: `http://127.0.0.1:${bucket.address().port}/answer`,
    ResourceProperties: { Manifest: configMaps(perEvent, 'stack') },
  });
  const [request, response] = await answered;
  assert.equal((await json(request)).Status, 'SUCCESS');
  response.end();
  bucket.close();
}

async function useEveryFunction(stack, folder: string): Promise<void> {
  const [davit, bus] = [davitIn(folder, stack.env), busOf({ aws: stack.stack.aws, dataDir: stack.dataDir })];
  const apply = (name: string, manifest: string, flags = '') => {
    writeFileSync(join(folder, 'all.yaml'), manifest);
    return davit(`apply ${name} -f all.yaml${flags}`);
  };
  for (const word of ['old', 'new']) await apply('all', configMaps(5000).replaceAll('some', word));
  await bus.deliver('sweep', {});
  await davit('delete all');
  await davit(applyingGroup(folder, 'group', 200));
  await createByStack(bus);
  await bus.put({
    action: 'apply',
    name: 'bus',
    type: 'kubernetes_manifest',
    properties: { manifest: configMaps(perEvent, 'bus') },
  });
  assert.equal((await bus.results('bus', 1))[0].status, 'succeeded');

  const charts = [{ folder: resolve('examples/chart'), values: [] }, ...realCharts('real charts')];
  for (const { folder: chart, values } of charts) {
    await davit(['plan chart --chart', chart, '-n chart --create-namespace', ...values].join(' '));
  }
  await apply('bundle', workloads().at(-1).text, ' -n default --no-wait');
  await davit('refresh bundle');
}

export const memory = () =>
  onFreshCluster(async (cluster, folder) => {
    process.env.PATH += delimiter + dirname(cluster.bin.helm);
    const stack = await meteredStack(cluster, folder);
    const { invocations } = await stack.measure(() => useEveryFunction(stack, folder)).finally(stack.stop);
    for (const name of readdirSync('dist/functions')) {
      const { megabytes, given } = invocations.findLast((invocation) => invocation.name === name);
      const detail = `${megabytes.toFixed(0)} of ${given} MB`;
      report(`Peak memory of ${name} / what it is given`, megabytes / given, { most: 0.5, detail });
    }
  });
