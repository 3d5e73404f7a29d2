import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { startCluster } from '../support/cluster.ts';
import { corpusPath, hasCorpus } from '../support/corpus.ts';
import { davitVia } from '../support/davit.ts';
import { fails, succeeds } from '../support/outcomes.ts';
import { startRelay } from '../support/relay.ts';

describe.runIf(hasCorpus('real install bundles'))('real install bundles', () => {
  const davit = davitVia('bundles');
  let [cluster, relay] = [];

  // Their webhooks and APIServices never answer here, which would disturb a shared cluster.
  beforeAll(async () => {
    cluster = await startCluster();
    relay = await startRelay(cluster, davit.kubeconfig);
  });
  afterAll(async () => {
    relay?.close();
    await cluster?.stop();
  });

  async function command(...args: string[]) {
    const env = { ...process.env, DAVIT_URL: davit.stack.url, DAVIT_TOKEN: davit.stack.token };
    const run = promisify(execFile)(process.execPath, ['dist/cli/davit.js', ...args, '--json'], { env });
    return JSON.parse((await run.catch((failed) => failed)).stdout);
  }

  test.for(['aws-ebs-csi-driver', 'ingress-nginx', 'argo-cd', 'kube-prometheus'])(
    '%s applies the first time, is then unchanged, and leaves nothing',
    async (name) => {
      const flags = ['-f', corpusPath(`bundles/${name}.yaml`), '-n', 'default', '--no-wait', '-c', 'bundles'];
      if (name === 'aws-ebs-csi-driver' && (await cluster.minorVersion()) < 33) {
        // Its CSIDriver has a field that older servers lack.
        const message = await fails(command('apply', `spare.bundles.${name}`, ...flags), 'InvalidRequest');
        expect(message).toContain('nodeAllocatableUpdatePeriodSeconds');
        expect(relay.requests.filter(({ writes }) => writes)).toEqual([]);
        return;
      }
      const { summary, changes } = await succeeds(command('apply', `spare.bundles.${name}`, ...flags));
      expect(summary).toEqual({ create: changes.length });
      const written = new Set(relay.requests.filter(({ writes }) => writes).map(({ path }) => path));
      expect(written.size).toBe(changes.length);

      relay.requests = [];
      expect((await succeeds(command('apply', `spare.bundles.${name}`, ...flags))).summary).toEqual({
        unchanged: changes.length,
      });
      expect(relay.requests.filter(({ writes }) => writes)).toEqual([]);

      await succeeds(command('delete', `spare.bundles.${name}`));
      for (const path of written) expect([path, (await cluster.send('GET', path)).status]).toEqual([path, 404]);
      expect((await cluster.get('/api/v1/pods')).items).toEqual([]);
      expect(await davit.get(name)).toBeUndefined();
      relay.requests = [];
    },
  );
});
