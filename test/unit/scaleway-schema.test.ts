import { describe, expect, it } from 'vitest';
import { readInput, tryInput } from '../../shared/model/input/read-input.ts';
import { poolType } from '../../shared/providers/scaleway/pool/type.ts';

const uuid = '0a1b2c3d-2222-4333-8444-555555555555';
const least = { clusterId: uuid, nodeType: 'DEV1-M', size: 1 };
const problemsOf = (given) => tryInput(poolType.schema, { ...least, ...given }).problems ?? [];

describe("a pool's properties", () => {
  it("are read in Terraform's spelling, with numbers and booleans as strings", () => {
    const given = {
      cluster_id: `fr-par/${uuid}`,
      node_type: 'DEV1-M',
      size: '0',
      min_size: 0,
      max_size: '3',
      container_runtime: 'containerd',
      placement_group_id: `fr-par-2/${uuid}`,
      root_volume_type: 'sbs_5k',
      root_volume_size_in_gb: '40',
      public_ip_disabled: 'true',
      kubelet_args: { max_pods: '50' },
      upgrade_policy: [{ max_surge: 2 }],
      security_group_id: uuid,
      startup_taints: { key: 'a', effect: 'NoSchedule' },
      wait_for_pool_ready: 'false',
    };
    const properties = readInput(poolType.schema, given);
    expect(properties).toMatchObject({
      size: 0,
      maxSize: 3,
      rootVolumeSizeInGb: 40,
      publicIpDisabled: true,
      kubeletArgs: { max_pods: '50' },
      upgradePolicy: { maxSurge: 2 },
      startupTaints: [{ key: 'a' }],
    });
    expect(poolType.options(properties)).toEqual({ wait: false });
  });

  it('set the option wait only if they name it', () => {
    expect([least, { ...least, wait: false }].map(poolType.options)).toEqual([{}, { wait: false }]);
  });

  it.each([
    [{ nodeTyp: 'x' }, 'nodeTyp: unknown key; did you mean nodeType?'],
    [{ size: undefined }, 'size: is required'],
    [{ size: -1 }, 'size: must be at least 0'],
    [{ size: 1.5 }, 'size: must be a whole number'],
    [{ minSize: 2 }, 'size: is 1, less than minSize (2)'],
    [{ size: 4, maxSize: 3 }, 'size: is 4, more than maxSize (3)'],
    [{ clusterId: 'fr-par/../x' }, 'clusterId: must be a UUID, or REGION/UUID'],
    [{ clusterId: `nl-ams/${uuid}`, region: 'fr-par' }, 'region: is fr-par, but clusterId is in nl-ams'],
    [{ zone: 'fr-par-1', placementGroupId: `fr-par-2/${uuid}` }, 'placementGroupId: is in fr-par-2, but'],
    [{ rootVolumeSizeInGb: 10 }, 'rootVolumeSizeInGb: must be at least 20'],
    [{ tags: ['davit-mark=x'] }, 'tags[0]: cannot start with davit/mark= or davit-mark='],
    [{ tags: ['davit/mark=x'] }, 'tags[0]: cannot start with davit/mark='],
    [{ version: 'v1.34' }, 'version: must be a version'],
    [{ name: 'two\nlines' }, 'name: holds a line break'],
    [{ labels: { a: '{{resolve:secretsmanager:db}}' } }, 'labels.a: holds a {{resolve:secretsmanager:'],
    [{ wait: true, waitForPoolReady: false }, 'waitForPoolReady: contradicts wait'],
  ])('refuse %j', (given, problem) => {
    expect(problemsOf(given)).toEqual([expect.stringContaining(problem)]);
  });

  it('have all their problems reported together', () => {
    const problems = problemsOf({ colour: 'red', clusterId: 7, size: 1.5, minSize: 5, maxSize: 2, tags: 'one' });
    expect(problems.map((problem) => problem.split(':')[0]).sort()).toEqual([
      'clusterId',
      'colour',
      'minSize',
      'size',
      'tags',
    ]);
  });
});

describe('an ID to import', () => {
  it('is a region and a UUID in either case', () => {
    expect(poolType.importing.identify(`nl-ams/${uuid.toUpperCase()}`)).toBe(`nl-ams/${uuid}`);
  });

  it.each([uuid, `fr-par-1/${uuid}`, `fr-par/${uuid}/name`, ''])('cannot be %j', (text) => {
    expect(() => poolType.importing.identify(text)).toThrow('Write REGION/UUID');
  });
});
