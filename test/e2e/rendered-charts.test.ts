import { describe, expect, test } from 'vitest';
import { davitOnSharedCluster, manifest } from '../support/davit.ts';
import { configMap, paths } from '../support/objects.ts';
import { actionsOf, fails, succeeds } from '../support/outcomes.ts';

const { cluster, davit } = davitOnSharedCluster();

const hook = (name: string, events: string) => configMap(name, undefined, { annotations: { 'helm.sh/hook': events } });

describe.concurrent("a rendered chart's hooks", () => {
  test('are not made if they are only for delete, rollback or test, and are ordinary objects otherwise', async () => {
    const namespace = await cluster.namespace();
    const idle = ['pre-delete', 'test', 'test-success', ' Post-Delete , PRE-ROLLBACK'];
    const objects = [
      ...idle.map((events, index) => hook(`idle-${index}`, events)),
      hook('installing', 'pre-delete, post-upgrade'),
      hook('shared-name', 'post-rollback'),
      configMap('shared-name'),
    ];
    const applied = await succeeds(davit.apply(namespace, manifest(objects, { namespace })));
    expect(Object.keys(actionsOf(applied)).map((id) => id.split('/').at(-1))).toEqual(['installing', 'shared-name']);
    expect(applied.warnings).toHaveLength(5);
    expect(applied.warnings[0]).toContain('ConfigMap idle-0 is not made, as it is a Helm hook for pre-delete.');
    expect(await cluster.get(paths.configMap(namespace, 'idle-0'))).toBeUndefined();
  });

  test('are refused if the manifest holds nothing else, and pruned if they were made before', async () => {
    const namespace = await cluster.namespace();
    const apply = (...objects) => davit.apply(namespace, manifest(objects, { namespace }));
    await succeeds(apply(configMap('app'), hook('check', 'post-install')));
    expect(await fails(apply(hook('check', 'test')), 'InvalidRequest')).toContain('holds only Helm hooks');
    expect(await cluster.get(paths.configMap(namespace, 'app'))).toBeDefined();

    expect((await succeeds(apply(configMap('app'), hook('check', 'test')))).summary).toEqual({
      delete: 1,
      unchanged: 1,
    });
  });
});
