import { describe, expect, test } from 'vitest';
import * as z from 'zod';
import { readInput, tryInput } from '../../shared/model/input/read-input.ts';
import { clusterRoleType } from '../../shared/providers/kubernetes/cluster-role/type.ts';
import { csiDriverType } from '../../shared/providers/kubernetes/csi-driver/type.ts';
import { generatedName } from '../../shared/providers/kubernetes/typed/generated-name.ts';

const problemsOf = (type, properties) => tryInput(type.schema, properties).problems ?? [];
const pathsOf = (type, properties) => problemsOf(type, properties).map((problem) => problem.split(': ')[0]);
const metadata = { name: 'it' };
const reading = { verbs: ['get'], apiGroups: [''], resources: ['pods'] };

describe('kubernetes_cluster_role', () => {
  test("reads Terraform's spelling as camelCase, and leaves the keys of labels alone", () => {
    const given = {
      metadata: [{ name: 'system:reader', labels: { team_name: 'a' } }],
      rule: [
        { verbs: ['get'], api_groups: [''], resources: ['pods'], resource_names: ['a'] },
        { verbs: ['get'], non_resource_urls: ['/healthz'] },
      ],
      aggregation_rule: [
        {
          cluster_role_selectors: [
            { match_labels: { some_key: 'b' }, match_expressions: [{ key: 'c', operator: 'Exists' }] },
          ],
        },
      ],
    };
    expect(readInput(clusterRoleType.schema, given)).toEqual({
      metadata: { name: 'system:reader', labels: { team_name: 'a' } },
      rules: [
        { ...reading, resourceNames: ['a'] },
        { verbs: ['get'], nonResourceURLs: ['/healthz'] },
      ],
      aggregationRule: {
        clusterRoleSelectors: [
          { matchLabels: { some_key: 'b' }, matchExpressions: [{ key: 'c', operator: 'Exists' }] },
        ],
      },
    });
  });

  test("takes Terraform's empty lists and nulls for what is unset", () => {
    const rule = [{ ...reading, non_resource_urls: [], resource_names: null }];
    expect(problemsOf(clusterRoleType, { metadata, rule, aggregation_rule: [] })).toEqual([]);
  });

  test('reports all problems together, each with its path', () => {
    const given = {
      metadata: { name: 'a/b', labels: { 'no spaces': 'x', count: 1 } },
      rules: [{ resources: ['pods'] }, { ...reading, nonResourceURLs: ['/'], verb: [] }],
      aggregationRule: { clusterRoleSelectors: [{ matchExpressions: [{ operator: 'In' }] }] },
    };
    expect(pathsOf(clusterRoleType, given).sort()).toEqual([
      'aggregationRule.clusterRoleSelectors[0].matchExpressions[0].key',
      'aggregationRule.clusterRoleSelectors[0].matchExpressions[0].values',
      'metadata.labels.count',
      'metadata.labels["no spaces"]',
      'metadata.name',
      'rules[0].apiGroups',
      'rules[0].verbs',
      'rules[1].nonResourceURLs',
      'rules[1].verb',
    ]);
  });

  test.each([
    [{ metadata: {} }, 'metadata: needs name or generateName'],
    [{ metadata, rules: [] }, 'rules: must not be empty'],
    [{ metadata, rules: [{ ...reading, verbs: [] }] }, 'rules[0].verbs: must not be empty'],
    [{ metadata, rules: ['get'] }, 'rules[0]: must be a mapping'],
    [{ metadata, rule: [reading], rules: [reading] }, 'rules: is given twice, as rule and as rules; keep one'],
    [{ metadata, aggregationRule: {} }, 'aggregationRule.clusterRoleSelectors: is required'],
  ])('refuses %j', (given, problem) => expect(problemsOf(clusterRoleType, given)).toEqual([problem]));
});

describe('kubernetes_csi_driver', () => {
  test("reads Terraform's spelling, with numbers and booleans as strings", () => {
    const spec = {
      attach_required: 'false',
      pod_info_on_mount: 'true',
      volume_lifecycle_modes: ['Ephemeral'],
      fs_group_policy: 'File',
      storage_capacity: true,
      requires_republish: true,
      token_requests: [{ audience: 'vault', expiration_seconds: '600' }],
      se_linux_mount: false,
    };
    expect(readInput(csiDriverType.schema, { metadata: [{ generate_name: 'disk-' }], spec: [spec] })).toEqual({
      metadata: { generateName: 'disk-' },
      spec: {
        attachRequired: false,
        podInfoOnMount: true,
        volumeLifecycleModes: ['Ephemeral'],
        fsGroupPolicy: 'File',
        storageCapacity: true,
        requiresRepublish: true,
        tokenRequests: [{ audience: 'vault', expirationSeconds: 600 }],
        seLinuxMount: false,
      },
    });
  });

  test('reports all problems together, each with its path', () => {
    const given = { metadata: { labels: 'a' }, spec: { volumeLifecycleModes: ['Forever'] } };
    expect(problemsOf(csiDriverType, given)).toEqual([
      'metadata.labels: must be a mapping',
      'metadata: needs name or generateName',
      'spec.attachRequired: is required',
      'spec.volumeLifecycleModes[0]: must be Persistent or Ephemeral',
    ]);
  });

  test('refuses a name beside a prefix', () => {
    expect(problemsOf(csiDriverType, { metadata: { name: 'a', generateName: 'b' } })).toEqual([
      'metadata: has both name and generateName; keep one',
    ]);
  });

  describe('imported from a server that is newer than its schema', () => {
    function imported(spec) {
      const live = { apiVersion: 'storage.k8s.io/v1', kind: 'CSIDriver', metadata, spec };
      return csiDriverType.importing.declare({ get: async () => live }, ['storage.k8s.io/CSIDriver/_/it']);
    }

    test('is refused if it uses a field that the type lacks', async () => {
      await expect(imported({ attachRequired: true, laterPeriod: 60 })).rejects.toMatchObject({
        code: 'InvalidRequest',
        message: expect.stringMatching(/spec.laterPeriod is not among its fields.*kubernetes_manifest/),
      });
    });

    test('is not refused for a new switch that is off', async () => {
      const properties = await imported({ attachRequired: false, laterSwitch: false });
      expect(properties).toEqual({ metadata, spec: { attachRequired: false } });
    });
  });

  test('reads the newer fields from a Terraform state, and imports them', async () => {
    const spec = {
      attachRequired: true,
      tokenRequests: [{ audience: 'vault' }],
      nodeAllocatableUpdatePeriodSeconds: 10,
      serviceAccountTokenInSecrets: false,
      preventPodSchedulingIfMissing: true,
    };
    const recorded = {
      attach_required: true,
      token_requests: [{ audience: 'vault' }],
      node_allocatable_update_period_seconds: 10,
      service_account_token_in_secrets: false,
      prevent_pod_scheduling_if_missing: true,
    };
    const { properties } = csiDriverType.terraform.read([{ id: 'it', metadata: [metadata], spec: [recorded] }]);
    expect(properties).toEqual({ metadata, spec });
    const live = { apiVersion: 'storage.k8s.io/v1', kind: 'CSIDriver', metadata, spec };
    const ids = ['storage.k8s.io/CSIDriver/_/it'];
    expect(await csiDriverType.importing.declare({ get: async () => live }, ids)).toEqual({ metadata, spec });
  });

  test.for([undefined, []])('refuses a short period, and tokens as secrets with the requests %j', (tokenRequests) => {
    const newer = { nodeAllocatableUpdatePeriodSeconds: 9, serviceAccountTokenInSecrets: false };
    const spec = { attachRequired: true, ...(tokenRequests && { tokenRequests }), ...newer };
    expect(pathsOf(csiDriverType, { metadata, spec })).toEqual(Object.keys(newer).map((key) => `spec.${key}`));
  });
});

describe('a generated name', async () => {
  const generated = (prefix: string, seed: string, existing = [], taken = []) =>
    generatedName(prefix, { existing, seed }, async (name) => taken.includes(name));
  const first = await generated('disk-', 'one');
  const existing = [{ id: `storage.k8s.io/CSIDriver/_/${first}` }];

  test('follows from the seed', async () => {
    expect(first).toMatch(/^disk-[a-z\d]{5}$/);
    expect(await generated('disk-', 'one')).toBe(first);
    expect(await generated('disk-', 'two')).not.toBe(first);
  });

  test('stays once the resource has it', async () => {
    expect(await generated('disk-', 'two', existing, [first])).toBe(first);
  });

  test('is made anew for another prefix, even one that the old name starts with', async () => {
    expect(await generated('disk', 'two', existing)).toMatch(/^disk[a-z\d]{5}$/);
  });

  test('is never one that is taken', async () => {
    const second = await generated('disk-', 'one', [], [first]);
    expect(new Set([first, second, await generated('disk-', 'one', [], [first, second])]).size).toBe(3);
  });
});

describe.each([
  ['kubernetes_cluster_role', clusterRoleType, 'rbac.authorization.k8s.io/ClusterRole/_/'],
  ['kubernetes_csi_driver', csiDriverType, 'storage.k8s.io/CSIDriver/_/'],
])('%s, like every typed kind,', (_name, type, prefix) => {
  test('is imported by bare name or by ID', () => {
    expect([type.importing.identify('a.b'), type.importing.identify(`${prefix}a.b`)]).toEqual([
      `${prefix}a.b`,
      `${prefix}a.b`,
    ]);
  });

  test.each(['_/ConfigMap/shop/a', '', '..', `${prefix}a/b`])('does not take %j for an ID', (id) => {
    expect(() => type.importing.identify(id)).toThrow(expect.objectContaining({ code: 'InvalidRequest' }));
  });

  test('needs exactly one of name and generateName', () => {
    expect(problemsOf(type, { metadata: [{ generate_name: 'a-' }] })).toEqual([]);
    expect(problemsOf(type, { metadata: {} })).toEqual(['metadata: needs name or generateName']);
    expect(pathsOf(type, { metadata: { name: 'a', generateName: 'b' } })).toEqual(['metadata']);
  });

  test.each(['', 'a/', '50%', 'a\n', 'a'.repeat(59)])('refuses the prefix %j', (generateName) => {
    expect(pathsOf(type, { metadata: { generateName } })).toEqual(['metadata.generateName']);
  });

  test('keeps the name from a Terraform state that has a prefix too', () => {
    const attributes = { id: 'a-x7k2p', metadata: [{ name: 'a-x7k2p', generate_name: 'a-', uid: 'u' }] };
    const { objects, properties } = type.terraform.read([attributes]);
    expect([objects, properties.metadata]).toEqual([[{ id: `${prefix}a-x7k2p`, uid: 'u' }], { name: 'a-x7k2p' }]);
  });

  test('refuses a secret reference', () => {
    const annotations = { key: 'a {{resolve:secretsmanager:shop/db}}' };
    expect(problemsOf(type, { metadata: { ...metadata, annotations } })).toEqual([
      expect.stringMatching(/^metadata.annotations.key: holds a .* reference/),
    ]);
  });

  test('turns wait among its properties into the option', () => {
    expect(type.options(readInput(type.schema, { metadata, wait: 'false' }))).toEqual({ wait: false });
  });

  test('has a JSON Schema', () => {
    expect(z.toJSONSchema(type.schema, { io: 'input' })).toMatchObject({
      required: ['metadata'],
      additionalProperties: false,
      properties: { metadata: { properties: { name: { type: 'string' } } } },
    });
  });
});
