import fc from 'fast-check';
import { dump } from 'js-yaml';
import { describe, expect, it } from 'vitest';
import { readIndex } from '../../shared/providers/helm/sources/repository-index.ts';
import { pickVersion } from '../../shared/providers/helm/sources/versions.ts';

describe('a version', () => {
  const available = '0.1.0 0.1.5 0.2.0 1.2.0 1.2.3+a 1.2.3+b 1.9.0 v1.10.0 2.0.0-rc.1 2.0.0 3.0.0-rc.1 latest'.split(
    ' ',
  );
  const pick = (wanted?: string) => pickVersion('web', available, wanted);

  it.each([
    [undefined, '2.0.0'],
    ['1.2.3+b', '1.2.3+b'],
    ['1.10.0', 'v1.10.0'],
    ['1.2', '1.2.3+a'],
    ['1.x', 'v1.10.0'],
    ['^0.1', '0.1.5'],
    ['~> 1.2.0', '1.2.3+a'],
    ['>= 1, < 2, != 1.10', '1.9.0'],
    ['0.1 - 1.9 || 7', '1.9.0'],
    ['>0-0', '3.0.0-rc.1'],
    ['>=1.0.0-0 <2', '2.0.0-rc.1'],
  ])('%s gives %s', (wanted, expected) => expect(pick(wanted)).toBe(expected));

  it('that is missing names the nearest', () => {
    expect(() => pick('1.5.0')).toThrow(
      'web has no version 1.5.0. The nearest are: 1.2.0, 1.2.3+b, 1.2.3+a, 1.9.0, v1.10.0, 2.0.0-rc.1.',
    );
    expect(() => pick('^9')).toThrow('The nearest are: 2.0.0-rc.1, 2.0.0, 3.0.0-rc.1.');
    expect(() => pickVersion('web', ['1.0.0-rc.1'], undefined)).toThrow(/no stable version.*1\.0\.0-rc\.1/);
  });

  it.each(['latest', '1.2.3.4', '>=', '1 ||', '1 && 2'])('%s is no range', (wanted) => {
    expect(() => pick(wanted)).toThrow('is no version or range');
  });

  it('of any text gives an available one or an error for users', () => {
    const text = fc.string({ unit: fc.constantFrom(...'0129.x*-+ ,|<>=~^!va'), maxLength: 14 });
    const property = fc.property(text, (wanted) => {
      try {
        expect(available).toContain(pick(wanted));
      } catch (error) {
        expect(error).toMatchObject({ code: 'InvalidRequest' });
      }
    });
    fc.assert(property, { seed: 1, numRuns: 1000 });
  });
});

describe('an index', () => {
  const read = (text: string, chart = 'web') => readIndex('The index', text, chart);

  it('gives the same versions in every style of YAML, and as JSON', () => {
    const name = fc.stringMatching(/^[a-z0-9][a-z0-9.-]{0,8}$/);
    const prose = fc.string({ unit: fc.constantFrom('\n', '  ', 'web:', 'entries:', '- ', '#', '"', 'word ') });
    const listed = fc.record({ version: name, urls: fc.tuple(name), description: prose });
    const entries = fc.dictionary(name, fc.array(listed, { maxLength: 3 }), { minKeys: 1, maxKeys: 4 });
    const style = fc.record({
      indent: fc.constantFrom(2, 4),
      seqNoIndent: fc.boolean(),
      flowLevel: fc.constantFrom(-1, -1, 0, 1, 2),
      lineWidth: fc.constantFrom(20, 80),
    });
    const property = fc.property(entries, style, (entries, style) => {
      const index = { apiVersion: 'v1', entries, generated: 'now' };
      const yaml = dump(index, style);
      for (const text of [yaml, yaml.replaceAll('\n', '\r\n'), JSON.stringify(index)]) {
        for (const [chart, versions] of Object.entries(entries)) {
          expect(read(text, chart)).toEqual({
            charts: Object.keys(entries),
            versions: versions.map(({ version, urls }) => ({ version, urls })),
          });
        }
      }
    });
    fc.assert(property, { seed: 1, numRuns: 60 });
  });

  it("keeps 1.10 as it is, follows an alias into another chart's part, and skips a version without URLs", () => {
    const text = 'entries:\n  db:\n  - urls: &u [a.tgz]\n  web:\n  - {version: 1.10, urls: *u}\n  - version: 2\n';
    expect(read(text).versions).toEqual([{ version: '1.10', urls: ['a.tgz'] }]);
  });

  it('is read one chart at a time, so its size in all does not count against the limit on values', () => {
    const versions = '  - version: 1.0.0\n    urls:\n    - a.tgz\n'.repeat(1000);
    const charts = Array.from({ length: 800 }, (_, at) => `  chart${at}:\n${versions}`);
    const text = `apiVersion: v1\nentries:\n${charts.join('')}`;
    expect(text.length).toBeGreaterThan(30e6);
    expect(read(text, 'chart400').versions).toHaveLength(1000);
    expect(() => read(`entries:\n  web:\n${'  - a\n'.repeat(600_000)}`)).toThrow('too many values');
  });

  it.each(['', '<html></html>', '{"a":', 'entries: 3'])('is not %j', (text) => {
    expect(() => read(text)).toThrow('The index is not the index of a chart repository.');
  });
});
