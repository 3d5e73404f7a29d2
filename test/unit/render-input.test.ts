import { gunzipSync, gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { DavitError } from '../../shared/model/errors.ts';
import { unpackChart } from '../../shared/providers/helm/render/archive.ts';
import { helmArguments } from '../../shared/providers/helm/render/arguments.ts';
import { confineSchemas } from '../../shared/providers/helm/render/schema-references.ts';
import { formatPath, parsePath } from '../../shared/providers/helm/render/view/paths.ts';
import { chartYaml, packed, tgz } from '../support/render.ts';

const seeded = { seed: 14, numRuns: 300 };
const withEntry = (entry) => tgz([{ path: 'shop/Chart.yaml', content: chartYaml('shop') }, entry]);
const zeros = (files: number) =>
  Object.fromEntries(Array.from({ length: files }, (_, index) => [`${index}`, Buffer.alloc(5 * 2 ** 20)]));

describe('an archive', () => {
  it('is unpacked with the subcharts in it, at any depth', () => {
    const db = packed({ 'charts/disk-1.0.0.tgz': packed({ empty: '' }, 'disk') }, 'db');
    const files = unpackChart(packed({ 'charts/db-1.0.0.tgz': db, 'files/data.tgz': 'kept' }));
    expect([...files.keys()]).toEqual([
      'Chart.yaml',
      'charts/db-1.0.0-tgz/Chart.yaml',
      'charts/db-1.0.0-tgz/charts/disk-1.0.0-tgz/Chart.yaml',
      'charts/db-1.0.0-tgz/charts/disk-1.0.0-tgz/empty',
      'files/data.tgz',
    ]);
  });

  it.each([
    ['a symbolic link', () => withEntry({ path: 'shop/a', type: 'SymbolicLink', linkpath: 'b' }), 'a link: "shop/a"'],
    ['a hard link', () => withEntry({ path: 'shop/a', type: 'Link', linkpath: 'shop/Chart.yaml' }), 'holds a link'],
    ['a pipe', () => withEntry({ path: 'shop/a', type: 'FIFO' }), 'not a file'],
    ['a path that climbs', () => withEntry({ path: 'shop/../../a' }), 'leaves the chart: "shop/../../a"'],
    ['a path that climbs by backslashes', () => withEntry({ path: 'shop\\..\\..\\a' }), 'leaves the chart'],
    ['an absolute path', () => withEntry({ path: '/shop/a' }), 'leaves the chart'],
    ['a bad subchart', () => packed({ 'charts/a.tgz': withEntry({ path: '../a' }) }), 'The subchart "charts/a.tgz"'],
    ['no Chart.yaml', () => tgz([{ path: 'shop/values.yaml' }]), 'has no Chart.yaml'],
    ['no compression', () => Buffer.from('name: shop'), 'not a whole .tgz'],
    ['two compressions', () => gzipSync(packed({})), 'not a whole .tgz'],
    ['its end missing', () => gzipSync(gunzipSync(packed({ a: 'a'.repeat(2000) })).subarray(0, 2000)), 'not a whole'],
    ['a large file', () => packed({ big: Buffer.alloc(5 * 2 ** 20 + 1) }), '"shop/big", which is over'],
    ['too many files', () => tgz(Array(20_001).fill({ path: 'shop/a' })), 'more than 20000 files'],
  ])('is refused with %s', (_, archive, message) => {
    expect(() => unpackChart(archive())).toThrow(message);
  });

  it('shares one budget with its subcharts', () => {
    const third = packed(zeros(7));
    const archive = packed({ 'charts/a.tgz': third, 'charts/b.tgz': third, 'charts/c.tgz': third });
    expect(() => unpackChart(archive)).toThrow("over Helm's limit of 100 MiB");
  });

  it('never gives a path that leaves the chart, whatever its names', () => {
    const path = fc.array(fc.constantFrom('..', '.', '/', '\\', 'a', 'C:', '\n'), { maxLength: 9 });
    const property = fc.property(path, (parts) => {
      let names: string[];
      try {
        names = [...unpackChart(withEntry({ path: parts.join('') })).keys()];
      } catch (error) {
        return error instanceof DavitError;
      }
      return names.every((name) => name.split(/[/\\]/).every((step) => !['', '.', '..'].includes(step)));
    });
    fc.assert(property, seeded);
  });
});

describe('a schema', () => {
  function confined(text: string, path = 'values.schema.json') {
    const files = new Map([[path, Buffer.from(text)]]);
    return { warnings: confineSchemas(files), text: String(files.get(path)) };
  }

  it.each([
    '{"$ref":"https://schemas.invalid/a.json"}',
    '{"$ref":"file:///a.json"}',
    '{"$ref":"../a.json#/b"}',
    '{"\\u0024ref":"a.json"}',
    '{"$ref":"#/a","$ref":"a.json"}',
    '{"$dynamicRef":"a.json#b"}',
    '{"$schema":"https://json-schema.org.invalid/schema"}',
  ])('loses the reference in %s', (schema) => {
    expect(confined(`{"default":[${schema}]}`, 'charts/db/values.schema.json')).toEqual({
      text: '{"default":[{}]}',
      warnings: [expect.stringContaining('"charts/db/values.schema.json" refers to')],
    });
  });

  it('keeps its draft, its own references, a property called $ref and long integers', () => {
    const text =
      '{"$schema":"http://json-schema.org/draft-07/schema#","properties":{"$ref":{"$ref":"#/a"}},"maximum":9223372036854775807}';
    expect(confined(text)).toEqual({ text, warnings: [] });
  });

  it('is refused if it is not JSON', () => {
    expect(() => confined('{')).toThrow('"values.schema.json" is not JSON');
  });
});

describe("helm's arguments", () => {
  const argumentsFor = (more) =>
    helmArguments({ name: 'web', namespace: 'a', set: [], setSensitive: [], ...more }, (index) => `URL${index}`);

  it("gain no flag from a user's text", () => {
    const text = fc.oneof(fc.string(), fc.constantFrom('--post-renderer=x', '-f', '--'));
    const flagsOf = (args: string[]) => args.slice(0, -2).map((each) => each.split('=')[0]);
    const plain = flagsOf(argumentsFor({ set: [{ name: 'a', value: 'b', type: 'auto' }] }));
    const property = fc.property(text, text, (name, value) => {
      const args = argumentsFor({ name, namespace: value, set: [{ name, value, type: 'auto' }] });
      expect([flagsOf(args), args.at(-3)]).toEqual([plain, '--']);
    });
    fc.assert(property, seeded);
  });

  it.each(['a=notes.txt,b', 'a,b', 'a\\', 'a\\\\=b'])('cannot name a file through the sensitive path %s', (name) => {
    expect(() => argumentsFor({ setSensitive: [{ name, value: 'x' }] })).toThrow('not the path of one value');
  });
});

describe('a path of the view', () => {
  it.each([
    '/api/v1/namespaces/a/pods/b/log',
    '/api/v1/nodes/a/proxy',
    '/api/v1/namespaces/a/pods/b%2Fexec',
    '/api/v1/namespaces/a/pods/%2e%2e',
    '/api/v1/namespaces/a/pods/%',
    '/openapi/v3',
    '/logs',
  ])('cannot be %s', (path) => {
    expect(parsePath(path)).toBeUndefined();
  });

  it('names the same object when it is sent on', () => {
    const name = fc.string({ minLength: 1 }).filter((text) => !/^\.\.?$|[/%]/.test(text));
    const property = fc.property(name, name, (namespace, name) => {
      const path = { group: 'apps', version: 'v1', namespace, plural: 'deployments', name };
      expect(parsePath(new URL(formatPath(path), 'http://localhost').pathname)).toEqual(path);
    });
    fc.assert(property, seeded);
  });
});
