import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { inOrder } from '../../shared/engine/group/in-order.ts';
import { secondsToWait } from '../../shared/engine/group/pace.ts';
import { fillMember } from '../../shared/model/group/fill.ts';
import { membersOf, needsOfAll } from '../../shared/model/group/members.ts';
import { groupProblems } from '../../shared/model/group/problems.ts';
import { groupType } from '../../shared/model/group/type.ts';
import { readDocuments } from '../../shared/model/input/documents.ts';
import { readInput } from '../../shared/model/input/read-input.ts';
import { limits } from '../../shared/model/limits.ts';
import { resourceTypes as types } from '../../shared/resource-types.ts';
import { configMap } from '../support/objects.ts';

const seeded = { seed: 15, numRuns: 200 };
const kubernetes = { provider: 'kubernetes' };
const connections = { staging: kubernetes, prod: kubernetes, hub: kubernetes, scaleway: { provider: 'scaleway' } };
const type = groupType(types);
const map = (name: string, key = 'value', more = {}) => ({
  type: 'kubernetes_manifest',
  properties: { manifest: JSON.stringify(configMap(name, { key })), namespace: 'default' },
  ...more,
});
const read = (resources, more = {}) => readInput(type.schema, { rollout: [['staging'], ['prod']], resources, ...more });
const problemsOf = (resources, more?) =>
  groupProblems({ name: 'platform', connection: '', properties: read(resources, more), types, connections });

describe("a group's problems", () => {
  it('are all reported together, each with its place', () => {
    const resources = {
      a: map('a', 'value', { dependsOn: ['b'] }),
      b: map('b', '{{davit:a.host}}'),
      lost: map('lost', '{{davit:var.size}} {{davit:ingres.host}} {{davit:what}}', { dependsOn: ['ingres'] }),
      ingress: map('twin'),
      twin: map('twin'),
      far: map('far', 'value', { connection: 'stagin' }),
      typo: { type: 'kubernetes_manifest', properties: { manifests: '' } },
      nested: { type: 'davit_group', properties: {} },
    };
    expect(problemsOf(resources, { variables: { staging: { size: 1 }, prd: {} } })).toEqual([
      'properties.resources.far.connection: there is no connection called stagin. Did you mean staging?',
      'properties.variables.prd: there is no connection called prd. Did you mean prod?',
      'properties.resources.b: {{davit:a.host}} is not among the outputs of a.',
      'properties.resources.lost.dependsOn[0]: there is no member ingres. Did you mean ingress?',
      'properties.resources.lost: {{davit:var.size}} has no value on prod. Add it to properties.variables.',
      'properties.resources.lost: {{davit:ingres.host}} names no member. Did you mean ingress?',
      'properties.resources.lost: {{davit:what}} is none of connection, var.NAME and MEMBER.OUTPUT.',
      'properties.resources.nested.type: a group cannot be a member of a group.',
      'properties.resources.a: is in a cycle of dependencies: a -> b -> a.',
      'properties.resources.twin: declares _/ConfigMap/default/twin on staging, and so does properties.resources.ingress. Remove one.',
      expect.stringMatching(/^properties\.resources\.typo\.properties\.manifests: unknown key/),
      'properties.resources.typo.properties.manifest: is required',
    ]);
  });

  it.each([
    [
      'a connection of another provider',
      { a: map('a', 'v', { connection: 'scaleway' }) },
      'needs a kubernetes connection',
    ],
    [
      'a dependency in a later wave',
      { a: map('a', 'v', { dependsOn: ['b'] }), b: map('b', 'v', { connection: 'prod' }) },
      'later wave',
    ],
    [
      'an output of a member on several connections',
      { a: map('a', 'v', { outputs: { x: { path: '/x' } } }), b: map('b', '{{davit:a.x}}', { connection: 'hub' }) },
      'is ambiguous',
    ],
    [
      'a text where a number is asked for',
      { a: map('a', '{{davit:connection:number}}') },
      'connection must be a number',
    ],
    ['a name that a map inherits', { a: map('a', '{{davit:var.constructor}}') }, 'has no value'],
    [
      'a manifest that cannot be parsed',
      { a: { type: 'kubernetes_manifest', properties: { manifest: 'a: [{{davit:connection}}' } } },
      'a.properties.manifest:1',
    ],
  ])('include %s', (_what, resources, cause) => {
    expect(problemsOf(resources)).toEqual([expect.stringContaining(cause)]);
  });

  it('include a name that would be too long, and a group past the limit', () => {
    const group = { name: 'g'.repeat(120), connection: '', properties: read({ app: map('a') }), types, connections };
    expect(groupProblems(group)).toEqual([expect.stringContaining('over 128 characters')]);
    const many = (size: number) =>
      Object.fromEntries(Array.from({ length: size }, (_, at) => [`m${at}`, map(`m${at}`)]));
    expect(problemsOf(many(limits.members / 2))).toEqual([]);
    expect(problemsOf(many(limits.members / 2 + 1))).toEqual([expect.stringContaining('2002, and the limit is 2000')]);
  });

  it('do not include a placeholder in a comment', () => {
    const manifest = `# {{davit:nobody.nothing}}\napiVersion: v1\nkind: Namespace\nmetadata: { name: a }`;
    expect(problemsOf({ a: { type: 'kubernetes_manifest', properties: { manifest } } })).toEqual([]);
  });
});

describe('a value that is put in', () => {
  const filled = (member, variables) =>
    fillMember(
      types,
      read({ a: member }, { variables: { staging: variables } }),
      { key: 'a', connection: 'staging' },
      {},
    );

  it('stays one text, whatever it holds', () => {
    const pieces = fc.constantFrom(
      '"',
      "'",
      '\n',
      '\\',
      ': ',
      '- ',
      '#',
      '---',
      '{{davit:connection}}',
      '$&',
      'a',
      '}}',
    );
    fc.assert(
      fc.property(fc.array(pieces), (parts) => {
        const { properties } = filled(map('a', '<{{davit:var.x}}>'), { x: parts.join('') });
        expect(readDocuments(properties.manifest, '').map(({ value }) => value.data)).toEqual([
          { key: `<${parts.join('')}>` },
        ]);
      }),
      seeded,
    );
  });

  it('is a number, a boolean or a list only as a whole value, under any spelling of the keys', () => {
    const values = {
      n: '{{davit:var.n:number}}',
      text: '{{davit:var.n}}',
      on: '{{davit:var.on:boolean}}',
      list: '{{davit:var.list}}',
    };
    const member = {
      Type: 'helm_release',
      Properties: { Chart: 'c', Values: values, Set: [{ Name: 'a', Value: '{{davit:var.odd}}' }] },
    };
    expect(filled(member, { n: 3, on: false, list: ['a'], odd: 'x,y=1' }).properties).toEqual({
      chart: 'c',
      values: { n: 3, text: '3', on: false, list: ['a'] },
      set: [{ name: 'a', value: 'x\\,y=1' }],
    });
  });

  it('cannot make a secret reference, even in halves, but can be part of one', () => {
    const problems = (text: string, variables) => filled(map('a', text), variables).problems;
    expect(problems('{{davit:var.a}}{{davit:var.b}}', { a: '{{reso', b: 'lve:secretsmanager:db}}' })).toHaveLength(1);
    expect(problems('{{resolve:secretsmanager:{{davit:connection}}/db}}', {})).toEqual([]);
  });
});

it('a variable is shown only if it is used, and nowhere in a masked place', () => {
  const variables = { staging: { shown: 'a', size: 1, secret: 'b', leftOver: 'c' } };
  const values = { size: '{{davit:var.size:number}}', password: '{{davit:var.secret}}' };
  const resources = {
    a: map('a', '{{davit:var.shown}} {{davit:var.secret}}'),
    b: { type: 'helm_release', properties: { chart: 'c', values } },
  };
  expect(type.mask(read(resources, { variables })).variables).toEqual({
    staging: { shown: 'a', size: 1, secret: '(sensitive)', leftOver: '(sensitive)' },
  });
});

describe('the order of members', () => {
  it('puts a member on a connection outside the rollout after every instance of what it depends on', () => {
    const properties = read({ dns: map('dns', 'v', { connection: 'hub', dependsOn: ['app'] }), app: map('app') });
    const members = membersOf({ name: 'g', connection: '' }, properties, needsOfAll(types, properties));
    expect(members.map(({ name, wave, dependsOn }) => [name, wave, dependsOn])).toEqual([
      ['g:staging:app', 0, []],
      ['g:prod:app', 1, []],
      ['g:hub:dns', 1, ['g:staging:app', 'g:prod:app']],
    ]);
  });

  it('runs exactly those whose dependencies succeeded, after them, and never more than the limit', async () => {
    const graph = fc.array(
      fc.record({ after: fc.array(fc.nat(), { maxLength: 3 }), fails: fc.boolean(), ticks: fc.nat(5) }),
    );
    const holds = fc.asyncProperty(graph, fc.integer({ min: 1, max: 4 }), async (drawn, limit) => {
      const items = drawn.map((one, at) => ({
        ...one,
        name: `${at}`,
        after: at ? one.after.map((n) => `${n % at}`) : [],
      }));
      const [succeeded, ran] = [new Set(), new Set()];
      let running = 0;
      await inOrder(
        items,
        ({ after }) => after,
        limit,
        async ({ name, after, fails, ticks }) => {
          expect([++running <= limit, after.every((other) => succeeded.has(other))]).toEqual([true, true]);
          for (let tick = 0; tick < ticks; tick++) await Promise.resolve();
          running--;
          ran.add(name);
          if (!fails) succeeded.add(name);
          return !fails;
        },
      );
      expect(ran).toEqual(
        new Set(items.flatMap(({ name, after }) => (after.every((one) => succeeded.has(one)) ? name : []))),
      );
    });
    await fc.assert(holds, seeded);
  });
});

it("a group's execution stays within the history's 25,000 events, however fast its rounds go for a whole day", () => {
  // A Task has five events, a Choice two and a Wait two. Each wave also changes state twice without a wait.
  const [eventsPerRound, otherEvents] = [9, (limits.rolloutWaves * 2 + 4) * 7];
  for (const [wanted, spent] of [
    [0, 0],
    [0.1, 0],
    [1, 3],
    [3600, 0],
    [0, 60],
  ]) {
    let rounds = 0;
    for (let left: number = limits.groupSeconds; left > 0; rounds++)
      left -= spent + secondsToWait(rounds, wanted, spent, left);
    expect(rounds * eventsPerRound + otherEvents).toBeLessThan(23_000);
  }
});
