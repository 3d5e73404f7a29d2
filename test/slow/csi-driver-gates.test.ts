// A CSIDriver's newer fields, on one control plane that starts with a feature gate on, and then again with it off.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { startSandbox } from '../../infra/local/sandbox/sandbox.ts';
import { clusterAt } from '../support/cluster.ts';
import { connectionTo, sharedCluster, startDavit, temporaryFolder } from '../support/davit.ts';
import { fails, succeeds } from '../support/outcomes.ts';
import { startRelay } from '../support/relay.ts';

const shared = sharedCluster();
const minor = await shared.minorVersion();
const folder = temporaryFolder();
const gate = 'MutableCSINodeAllocatableCount';
const period = 'nodeAllocatableUpdatePeriodSeconds';
const drivers = '/apis/storage.k8s.io/v1/csidrivers';
const type = 'kubernetes_csi_driver';
const driver = (name: string, spec = {}, options = {}) => ({
  type,
  properties: { metadata: { name }, spec: { attachRequired: true, ...spec } },
  options,
});

// The gate exists from 1.33, and cannot be turned off from 1.36.
describe.runIf(minor >= 33 && minor < 36)(`the gate ${gate}`, () => {
  let [sandbox, cluster, relay, davit] = [];

  async function startWith(on: boolean) {
    relay?.close();
    await sandbox?.stop();
    const apiserver = join(folder, `kube-apiserver-${on}`);
    const script = `#!/bin/sh\nexec "${shared.bin.apiserver}" "$@" --feature-gates=${gate}=${on}\n`;
    writeFileSync(apiserver, script, { mode: 0o755 });
    sandbox = await startSandbox({ dataDir: folder, log: () => {}, programs: { ...shared.bin, apiserver } });
    cluster = clusterAt(sandbox);
    relay = await startRelay(cluster, join(folder, 'relayed'));
    davit ??= await startDavit({ connections: { kubernetes: connectionTo(relay) } });
  }
  afterAll(async () => {
    await davit?.stop();
    relay?.close();
    await sandbox?.stop();
  });

  /** Both a plan and an apply fail, and nothing is written. */
  async function refused(name: string, resource): Promise<string> {
    const from = relay.requests.length;
    const message = await fails(davit.plan(name, resource), 'InvalidRequest');
    expect(await fails(davit.apply(name, resource), 'InvalidRequest')).toBe(message);
    expect(relay.requests.slice(from).filter(({ writes }) => writes)).toEqual([]);
    return message;
  }
  const periodOf = async (name: string) => (await cluster.get(`${drivers}/${name}`)).spec[period];

  describe('is on:', () => {
    beforeAll(() => startWith(true));

    test('the field is created, updated, kept through a replacement, and removed', async () => {
      const summaryOf = async (spec) => (await succeeds(davit.apply('life', driver('life', spec)))).summary;
      expect([await summaryOf({ [period]: 10 }), await periodOf('life')]).toEqual([{ create: 1 }, 10]);
      expect([await summaryOf({ [period]: 20 }), await periodOf('life')]).toEqual([{ update: 1 }, 20]);
      const detached = { attachRequired: false };
      expect([await summaryOf({ ...detached, [period]: 20 }), await periodOf('life')]).toEqual([{ replace: 1 }, 20]);
      expect([await summaryOf(detached), await periodOf('life')]).toEqual([{ update: 1 }, undefined]);
      expect((await cluster.get(drivers)).items).toHaveLength(1);
    });

    test('the field is imported', async () => {
      await cluster.post(drivers, driver('kept', { [period]: 30 }).properties);
      await succeeds(davit.import('kept', { type, ids: ['kept'] }));
      expect((await davit.get('kept')).properties.spec[period]).toBe(30);
      expect((await succeeds(davit.plan('kept'))).summary).toEqual({ unchanged: 1 });
    });
  });

  describe('is off:', () => {
    beforeAll(() => startWith(false));
    const dropped = `the cluster drops spec.${period}, which needs Kubernetes 1.33 or later with the feature gate ${gate}`;
    const forced = (name: string) => ({ forceReplace: [`storage.k8s.io/CSIDriver/_/${name}`] });

    test.for(
      [
        [period, 10, dropped, 36],
        [
          'serviceAccountTokenInSecrets',
          true,
          'not know spec.serviceAccountTokenInSecrets, which needs Kubernetes 1.35',
          35,
        ],
        [
          'preventPodSchedulingIfMissing',
          false,
          'not know spec.preventPodSchedulingIfMissing, which needs Kubernetes 1.36',
          36,
        ],
      ].filter(([, , , storedFrom]) => minor < storedFrom),
    )('%s fails a create, an update and a replacement', async ([field, value, words]) => {
      const name = field.toLowerCase();
      const spec = { tokenRequests: [{ audience: 'vault' }], [field]: value };
      expect(await refused(name, driver(name, spec))).toContain(words);
      await succeeds(davit.apply(name, driver(name)));
      expect(await refused(name, driver(name, spec))).toContain(words);
      expect(await refused(name, driver(name, { ...spec, attachRequired: false }))).toContain(words);
      expect(await refused(name, driver(name, spec, forced(name)))).toContain(words);
    });

    test('one error names every field that is lacking', async () => {
      const message = await refused('both', driver('both', { [period]: 10, preventPodSchedulingIfMissing: true }));
      expect(message).toMatch(new RegExp(`${gate}.*VolumeLimitScaling`, 's'));
    });

    test('a driver that has the field can be updated, but not replaced', async () => {
      await succeeds(davit.apply('kept', driver('kept', { [period]: 40 })));
      expect(await periodOf('kept')).toBe(40);
      expect(await refused('kept', driver('kept', { [period]: 40, attachRequired: false }))).toContain(dropped);
      expect(await refused('kept', driver('kept', { [period]: 40 }, forced('kept')))).toContain(dropped);
    });

    test('an ignored field stops no update', async () => {
      await succeeds(davit.apply('ignoring', driver('ignoring')));
      const ignore = [{ path: `/spec/${period}` }];
      await succeeds(davit.apply('ignoring', driver('ignoring', { [period]: 10, storageCapacity: true }, { ignore })));
    });

    test('the apply fails after the write if the plan could not check the field', async () => {
      relay.meddle = ({ method, dryRun }) => (method === 'POST' && dryRun ? 403 : undefined);
      const unchecked = await davit.apply('unchecked', driver('unchecked', { [period]: 10 }));
      relay.meddle = () => undefined;
      expect(await fails(unchecked, 'InvalidRequest')).toContain(dropped);
      await succeeds(davit.apply('unchecked', driver('unchecked')));
    });
  });
});
