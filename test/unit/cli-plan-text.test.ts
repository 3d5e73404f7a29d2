import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { exitCodeOf } from '../../cli/commands/operate.ts';
import { renderChanges } from '../../cli/render/changes.ts';
import { renderField } from '../../cli/render/fields.ts';
import { renderOutcome } from '../../cli/render/outcome.ts';
import { howToApply } from '../../cli/render/summary.ts';
import { fieldName, objectList, objectName } from '../../shared/display/kubectl-names.ts';
import { yamlLines } from '../../shared/display/yaml.ts';
import { readDocuments } from '../../shared/model/input/documents.ts';
import { parseJson, stringifyJson } from '../../shared/model/json.ts';
import { changeActions } from '../../shared/model/operation.ts';
import { operation, plain } from '../support/rendering.ts';

const shown = (...changes) => renderChanges(changes, 'plan', plain);
const update = (id, ...fields) => ({ id, action: 'update', fields });
const create = (content) => ({ id: 'new', action: 'create', fields: [], content });

it.each([
  ['apps/Deployment/shop/web', 'deployment.apps/web -n shop'],
  ['_/Namespace/_/shop', 'namespace/shop'],
  ['rbac.authorization.k8s.io/ClusterRole/_/system:a', 'clusterrole.rbac.authorization.k8s.io/system:a'],
  ['rbac.authorization.k8s.io/ClusterRole/_/a -n shop', "'clusterrole.rbac.authorization.k8s.io/a -n shop'"],
  ['fr-par/11111111-1111-1111-1111-111111111111/workers', 'fr-par/11111111-1111-1111-1111-111111111111/workers'],
  ['cattle-global-nt:nt-abcde', 'cattle-global-nt:nt-abcde'],
])('names the object %s as %s', (id, name) => {
  expect(objectName(id)).toBe(name);
});

it.each([
  ['/spec/template/spec/containers/0/image', 'spec.template.spec.containers[0].image'],
  ['/metadata/labels/app.kubernetes.io~1version', 'metadata.labels["app.kubernetes.io/version"]'],
  ['/data/8080', 'data["8080"]'],
  ['/metadata/labels/1', 'metadata.labels["1"]'],
  ['/spec/data/0/key', 'spec.data[0].key'],
  ['/spec/007/', 'spec["007"][""]'],
  ['', '.'],
])('names the field %s as %s', (pointer, name) => {
  expect(fieldName(pointer)).toBe(name);
});

it('lists objects by namespace', () => {
  const ids = ['_/Service/a/web', '_/Namespace/_/a', '_/Service/b/web', 'rbac.authorization.k8s.io/Role/a/web'];
  expect(objectList(ids)).toEqual(['in a: service/web, role/web', 'on namespace/a', 'in b: service/web']);
});

describe('a plan', () => {
  it('shows the consent, the options, the changes and the summary, in that order', () => {
    const plan = operation({
      consent: { adopt: true, allowDataLoss: ['_/Namespace/_/old'] },
      optionChanges: [{ path: '/protect', before: true, after: false }],
      changes: [{ id: '_/Namespace/_/old', action: 'delete', fields: [], cascade: ['_/Secret/old/key'] }],
      summary: { delete: 1 },
    });
    expect(renderOutcome(plan, plain)).toEqual([
      'This plan is allowed to:',
      '    lose data (allowDataLoss) in namespace/old',
      '    take over objects that exist already (adopt)',
      '',
      'Options:',
      '    ~ protect: true -> false',
      '',
      '- namespace/old (delete), along with 1 other object',
      '    - secret/key -n old (goes along)',
      '',
      'Plan of shop: 1 to delete; 1 option to change.',
    ]);
  });

  it.each(
    Object.entries({ allowDataLoss: true, deleteAdopted: true, forceReplace: ['a'], pruneFirst: true, retarget: true }),
  )('names the consent %s', (name, value) => {
    expect(renderOutcome(operation({ consent: { [name]: value } }), plain)[1]).toContain(`(${name})`);
  });

  it('has changes when only an option changes', () => {
    const plan = operation({ optionChanges: [{ path: '/protect', before: true }], summary: { unchanged: 2 } });
    expect(renderOutcome(plan, plain).at(-1)).toBe('Plan of shop: 2 unchanged; 1 option to change.');
    expect(exitCodeOf(plan, { detailedExitcode: true })).toBe(2);
  });

  it('tells withheld additions, changes and removals apart, and names the setting once', () => {
    const adopt = (id, withheld) => ({ id, action: 'adopt', fields: [{ path: '/data/key', withheld }] });
    expect(shown(adopt('a', 'added'), adopt('b', 'changed'), adopt('c', 'removed'))).toEqual([
      '< a (adopt)',
      '    + data.key (added, value withheld)',
      '< b (adopt)',
      '    ~ data.key (changed, value withheld)',
      '< c (adopt)',
      '    - data.key (removed, value withheld)',
      '',
      expect.stringContaining('showForeignValues'),
    ]);
  });

  it('shows two long texts one above the other', () => {
    const [before, after] = ['1', '2'].map((digit) => `registry.test/web@sha256:${digit.repeat(64)}`);
    const lines = renderField({ path: '/image', before, after }, 'plan', plain);
    expect(lines).toEqual(['~ image:', `    - ${before}`, `    + ${after}`]);
  });

  it('shows a line diff of a text inside a list', () => {
    const field = { path: '/args', before: ['-c', 'a\nb\n'], after: ['-c', 'a\nB\n'] };
    expect(renderField(field, 'plan', plain)).toEqual([
      '~ args:',
      '      - -c',
      '      - |',
      '        a',
      '    -   b',
      '    +   B',
    ]);
  });

  it.each([
    [{ planOf: 'apply' }, 'davit apply shop --plan shop.1'],
    [{ planOf: 'rollback' }, 'davit apply shop --plan shop.1'],
    [{ planOf: 'delete' }, 'davit delete shop --plan shop.1'],
    [{ planOf: 'import' }, undefined],
    [{ planOf: 'apply', status: 'failed' }, undefined],
    [{ planOf: 'apply', appliedBy: 'shop.2' }, undefined],
  ])('with %j is applied by: %s', (overrides, command) => {
    const plan = operation({ expiresAt: '2030-01-08T00:00:00.000Z', ...overrides });
    expect(howToApply(plan)?.command).toBe(command);
    expect(renderOutcome(plan, plain).join('\n')).not.toContain('--plan');
  });
});

describe('a new object', () => {
  const many = (item) => Array.from({ length: 500 }, () => item);

  it('is shown as YAML', () => {
    const subjects = [{ kind: 'Group', name: 'system:authenticated' }];
    expect(shown(create({ roleRef: { name: 'cluster-admin' }, subjects, flag: 'no', size: 2n ** 63n - 1n }))).toEqual([
      '+ new (create)',
      '    + roleRef:',
      '    +   name: cluster-admin',
      '    + subjects:',
      '    + - kind: Group',
      '    +   name: system:authenticated',
      '    + flag: "no"',
      '    + size: 9223372036854775807',
    ]);
  });

  it('is shown as YAML that kubectl would read back unchanged', () => {
    const pieces = [
      'a',
      'no',
      '1',
      '0x1',
      '-',
      '--',
      '.',
      ' ',
      ': ',
      '#',
      '\n',
      '"',
      '*',
      '<<',
      '=',
      '~',
      'é',
      '(sensitive)',
    ];
    const text = fc.string({ unit: fc.constantFrom(...pieces), maxLength: 4 });
    const values = [text, fc.integer(), fc.boolean(), fc.constant(null)];
    const property = fc.property(
      fc.object({ key: text.filter((key) => key !== '<<'), values, maxDepth: 3 }),
      (value) => {
        const yaml = `${yamlLines({ value }).join('\n')}\n`;
        expect(readDocuments(yaml, 'plan')[0].value).toEqual(parseJson(stringifyJson({ value })));
      },
    );
    fc.assert(property, { seed: 1, numRuns: 500 });
  });

  it("loses a CRD's long schema and a ConfigMap's long value, and says so", () => {
    const versions = [{ name: 'v1', schema: { enum: many('a') } }];
    const definition = { apiVersion: 'apiextensions.k8s.io/v1', kind: 'CustomResourceDefinition', spec: { versions } };
    expect(shown(create(definition)).slice(-2)).toEqual([
      '    +   - name: v1',
      '    left out: spec.versions[0].schema (501 lines), which --json shows',
    ]);
    const data = { short: 'a', 'long.txt': 'a'.repeat(20_000) };
    expect(shown(create({ apiVersion: 'v1', kind: 'ConfigMap', data })).slice(-2)).toEqual([
      '    +   short: a',
      '    left out: data["long.txt"] (20000 characters), which --json shows',
    ]);
  });

  it("keeps all of a role's rules", () => {
    const role = { apiVersion: 'rbac.authorization.k8s.io/v1', kind: 'ClusterRole', rules: many({ verbs: ['get'] }) };
    expect(shown(create(role)).filter((line) => line.endsWith('- get'))).toHaveLength(500);
  });
});

describe('a change on many objects', () => {
  const version = { path: '/metadata/labels/version', before: '1', after: '2' };

  it('is said once, after the changes that are rarer', () => {
    const image = { path: '/image', before: 'web:1', after: 'web:2' };
    expect(shown(update('a', version), update('web', version, image), update('b', version))).toEqual([
      '~ web (update)',
      '    ~ image: "web:1" -> "web:2"',
      '    and 1 change in common with other objects, below',
      '~ The same on 3 objects:',
      '    ~ metadata.labels.version: "1" -> "2"',
      '    on a, web, b',
    ]);
  });

  it('is not claimed of masked values, which may differ', () => {
    const field = { path: '/data/key', before: '(sensitive)', after: '(sensitive)' };
    expect(shown(...['a', 'b', 'c'].map((id) => update(id, field))).join('\n')).not.toContain('The same');
  });

  /** What a reader learns from the lines: each object's action, and its lines about fields. */
  function readBack(lines: string[]): string[] {
    return lines
      .join('\n')
      .split(/\n(?! )/)
      .filter(Boolean)
      .flatMap((entry) => {
        const [heading, ...details] = entry.split('\n').map((line) => line.trim());
        const fields = details.filter((line) => /^[-+~] /.test(line));
        const [, id, action] = /^\S+ (\S+) \((\w+)\)$/.exec(heading) ?? [];
        const listed = details.filter((line) => line.startsWith('on ')).flatMap((line) => line.slice(3).split(', '));
        if (!id) expect(heading).toBe(`~ The same on ${listed.length} objects:`);
        const facts = (id ? [id] : listed).flatMap((object) => fields.map((field) => `${object} ${field}`));
        return id && action !== 'update' ? [...facts, `${id} ${action}`] : facts;
      });
  }

  it('is never hidden, or put on another object', () => {
    const side = fc.constantFrom(undefined, 1, '1');
    const manager = fc.constantFrom(undefined, undefined, 'kubectl');
    const field = fc.record({ path: fc.constantFrom('/a', '/b', '/a/b', '/a~1b'), before: side, after: side, manager });
    const change = fc.record({
      action: fc.constantFrom('update', ...changeActions.filter((action) => action !== 'unchanged')),
      fields: fc.uniqueArray(field, { selector: ({ path }) => path }),
      forcedBy: fc.subarray(['/a']),
    });
    let grouped = 0;
    const property = fc.property(fc.array(change, { maxLength: 60, size: 'max' }), (drafts) => {
      const changes = drafts.map((draft, index) => ({ ...draft, id: `an-object-with-a-long-name-${index}` }));
      const lines = shown(...changes);
      if (lines.some((line) => line.includes('The same'))) grouped++;
      expect(readBack(lines).sort()).toEqual(changes.flatMap((one) => readBack(shown(one))).sort());
    });
    fc.assert(property, { seed: 1 });
    expect(grouped).toBeGreaterThan(30);
  });
});
