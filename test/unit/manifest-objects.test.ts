import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { hasCode } from '../../shared/model/errors.ts';
import { readDocuments } from '../../shared/model/input/documents.ts';
import type { Json, JsonObject } from '../../shared/model/json.ts';
import { limits } from '../../shared/model/limits.ts';
import { manifestObjects } from '../../shared/providers/kubernetes/manifest/objects.ts';

const placed = (values: Json[]) => values.map((value, index) => ({ value, place: `app.yaml:${index + 1}` }));
const objects = (...values: Json[]) => manifestObjects(placed(values));
const configMap = (metadata: JsonObject = {}, rest: JsonObject = {}) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { name: 'a', ...metadata },
  ...rest,
});
const secret = (rest: JsonObject) => configMap({}, { kind: 'Secret', ...rest });
const list = (items: Json, kind = 'List') => ({ apiVersion: 'v1', kind, items });

function refusal(values: Json[], defaultNamespace?: string): string | undefined {
  try {
    manifestObjects(placed(values), defaultNamespace);
    return undefined;
  } catch (error) {
    if (hasCode(error, 'InvalidRequest')) return error.message;
    throw error;
  }
}

describe('manifestObjects', () => {
  it.each<[string, Json[]]>([
    ['a List', [list([configMap()])]],
    ['nested lists', [list([list([configMap()])])]],
    ['a typed list whose items have no type', [list([{ metadata: { name: 'a' } }], 'ConfigMapList')]],
    ['empty lists', [list([]), list(null), configMap()]],
    ['an empty namespace', [configMap({ namespace: '' })]],
    ['a null namespace', [configMap({ namespace: null })]],
  ])('finds the plain object in %s', (_name, values) => {
    expect(objects(...values)).toStrictEqual([configMap()]);
  });

  it.each<[string, JsonObject]>([
    ['a named object that has items', configMap({}, { kind: 'Menu', items: [] })],
    ['a kind that only sounds like a list', configMap({}, { kind: 'AllowList' })],
    ['an RBAC name', configMap({ name: 'system:a b' }, { kind: 'ClusterRole' })],
    ['null labels and empty annotations', configMap({ labels: null, annotations: {} })],
    ["another group's Secret", secret({ apiVersion: 'example.com/v1', stringData: { a: 1 } })],
    ['base64 over several lines', secret({ data: { a: 'aGVs\nbG8=\n' } })],
  ])('leaves alone %s', (_name, object) => {
    expect(manifestObjects(placed([object]), 'shop')).toStrictEqual([object]);
  });

  it('drops what the server and other tools wrote', () => {
    const exported = `
      apiVersion: v1
      kind: ConfigMap
      metadata:
        name: a
        uid: b
        resourceVersion: "1"
        generation: 1
        creationTimestamp: null
        deletionTimestamp: 2020-01-01T00:00:00Z
        deletionGracePeriodSeconds: 0
        managedFields: []
        selfLink: /a
        annotations:
          kubectl.kubernetes.io/last-applied-configuration: "{}"
          kustomization.kubestack.com/last-applied-config-gzip: AA==
          davit/mark: m
      status: {}`;
    expect(manifestObjects(readDocuments(exported, 'app.yaml'))).toStrictEqual([configMap()]);
    expect(objects(configMap({ annotations: { 'davit/mark': 'm', a: 'b' } }))).toEqual([
      configMap({ annotations: { a: 'b' } }),
    ]);
  });

  it('folds stringData over data', () => {
    expect(objects(secret({ data: { a: 'YQ==', b: 'YQ==' }, stringData: { b: 'é' } }))).toStrictEqual([
      secret({ data: { a: 'YQ==', b: 'w6k=' } }),
    ]);
  });

  it('is idempotent, and does not change its input', () => {
    const strings = (...more: string[]) => fc.dictionary(fc.constantFrom('a', 'b', '__proto__', ...more), fc.string());
    fc.assert(
      fc.property(
        strings('davit/mark'),
        strings(),
        fc.constantFrom('', 'shop', null),
        (annotations, stringData, namespace) => {
          const given = list([
            configMap({ annotations, namespace, uid: 'u' }, { kind: 'Secret', stringData, status: {} }),
          ]);
          const before = JSON.stringify(given);
          const once = objects(given);
          expect(objects(...once)).toStrictEqual(once);
          expect(JSON.stringify(given)).toBe(before);
        },
      ),
      { seed: 6 },
    );
  });
});

describe('an invalid manifest', () => {
  it.each<[Json, string]>([
    ['hunter2', 'is not a mapping'],
    [configMap({}, { apiVersion: undefined }), 'apiVersion is missing'],
    [configMap({}, { apiVersion: 'a/b/v1' }), 'apiVersion must be'],
    [configMap({}, { apiVersion: '../v1' }), 'apiVersion must be'],
    [configMap({}, { kind: null }), 'kind is missing'],
    [configMap({}, { kind: 'Config Map' }), 'kind must be one word'],
    [configMap({}, { metadata: undefined }), 'metadata.name is missing'],
    [configMap({}, { metadata: 'a' }), 'metadata must be a mapping'],
    [configMap({ name: undefined, generateName: 'a-' }), 'generateName would make a new object'],
    [configMap({ name: 1 }), 'metadata.name must be a string; quote it'],
    [configMap({ name: 'a\n' }), 'line break'],
    ...['.', '..', 'a/b', 'a%2F'].map((name): [Json, string] => [configMap({ name }), 'part of a URL']),
    [configMap({ namespace: false }), 'metadata.namespace must be a string'],
    ...['Shop', '..', '_', 'a-', 'a'.repeat(64)].map((namespace): [Json, string] => [
      configMap({ namespace }),
      'DNS label',
    ]),
    [configMap({ labels: { 'a/b': 1 } }), 'ConfigMap a: metadata.labels["a/b"] must be a string; quote it'],
    [configMap({ annotations: ['a'] }), 'metadata.annotations must be a mapping'],
    [secret({ data: { a: 'hunter2' } }), 'Secret a: data.a is not valid base64'],
    [secret({ stringData: { a: ['hunter2'] } }), 'stringData.a must be a string'],
    [secret({ stringData: 'hunter2' }), 'stringData must be a mapping'],
    [secret({ stringData: { a: 'x{{resolve:secretsmanager:hunter2' } }), 'stringData.a holds a malformed reference'],
    [secret({ data: { a: '{{resolve:ssm-secure:hunter2}}' } }), 'data.a holds a {{resolve:ssm-secure:'],
    [secret({ type: '{{resolve:secretsmanager:hunter2}}' }), 'type holds a {{resolve:secretsmanager:'],
    [configMap({}, { data: { a: '{{resolve:secretsmanager:hunter2}}' } }), 'data.a holds a {{resolve'],
    [configMap({}, { data: { a: '{{resolve:ssm:hunter2}}' } }), 'data.a holds a {{resolve:ssm:'],
    [configMap({}, { spec: [{ a: '{{resolve:secretsmanager:hunter2}}' }] }), 'spec[0].a holds a {{resolve'],
    [list([configMap(), 1]), 'app.yaml:1 items[1]: is not a mapping'],
    [list('hunter2'), 'items must be a list'],
  ])('%j is refused with its place: %s', (value, problem) => {
    const message = refusal([value]);
    expect(message).toMatch(/^app\.yaml:1/);
    expect(message).toContain(problem);
    expect(message).not.toContain('hunter2');
  });

  it('has all its problems reported together', () => {
    expect(refusal([{}, configMap({ labels: { a: true } })])).toMatch(
      /^4 problems:(\n- app.yaml:1.*){3}\n- app.yaml:2/,
    );
  });

  it('names both places of an object given twice, whatever its version', () => {
    const versions = ['a.io/v1', 'a.io/v2'].map((apiVersion) => configMap({}, { apiVersion }));
    expect(refusal(versions)).toBe('app.yaml:2: ConfigMap a: is declared twice, here and at app.yaml:1. Remove one.');
    expect(refusal([configMap(), configMap({}, { apiVersion: 'a.io/v1' })])).toBeUndefined();
  });

  it('spots a twin through the default namespace', () => {
    const twins = [configMap(), configMap({ namespace: 'shop' })];
    expect(refusal(twins, 'shop')).toContain('declared twice');
    expect(refusal(twins, 'other')).toBeUndefined();
  });

  it.each<[Json[]]>([[[]], [[list([])]]])('is refused without objects: %j', (values) => {
    expect(refusal(values)).toContain('would prune everything');
  });

  it('is refused past the limit of objects', () => {
    const many = Array.from({ length: limits.objects + 1 }, (_, index) => configMap({ name: `a${index}` }));
    expect(refusal(many.slice(1))).toBeUndefined();
    expect(refusal(many)).toContain('the limit is 5000');
  });
});
