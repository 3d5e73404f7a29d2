import { describe, expect, it } from 'vitest';
import { needsConfirming } from '../../cli/commands/confirm.ts';
import { fetchMemberOperations } from '../../cli/commands/member-operations.ts';
import { findMemberOutput } from '../../cli/commands/output.ts';
import { renderMemberList } from '../../cli/render/group/member-list.ts';
import { renderGroupAsMarkdown, renderGroupOutcome } from '../../cli/render/group/outcome.ts';
import { renderDiff } from '../../cli/render/revisions.ts';
import { renderProgress } from '../../cli/terminal/progress.ts';
import { DavitError } from '../../shared/model/errors.ts';
import { operation, plain } from '../support/rendering.ts';

const times = (length: number, item) => Array.from({ length }, (_, index) => item(index));
const actionsOf = (changes) => changes.map(({ action }) => action);
const tally = (changes) =>
  Object.fromEntries(
    actionsOf(changes).map((action, _, all) => [action, all.filter((each) => each === action).length]),
  );
const update = (name: string, before, after) => ({
  id: `_/ConfigMap/shop/${name}`,
  action: 'update',
  fields: [{ path: '/data/a', before, after }],
});

/** A member of the group `p`, and in `own` its operation. */
function member(place: string, action: string, changes = [], { own = {}, ...more } = {}) {
  const id = `p:${place}`;
  return {
    id,
    action,
    fields: [],
    status: 'succeeded',
    operation: `${id}.1`,
    summary: tally(changes),
    own: operation({ changes, ...own }),
    ...more,
  };
}

const groupOf = (members, more = {}) =>
  operation({ resource: 'p', ofGroup: true, changes: members, summary: tally(members), ...more });
const operationsOf = (members) => new Map(members.map(({ id, own }) => [id, own]));
const text = (members, more?) => renderGroupOutcome(groupOf(members, more), operationsOf(members), plain).join('\n');
const markdown = (members) => renderGroupAsMarkdown(groupOf(members), operationsOf(members)).join('\n');
const deletion = { id: '_/Secret/shop/old', action: 'delete', fields: [] };

describe('a plan', () => {
  const members = [
    member('staging:db', 'unchanged'),
    member('staging:shop', 'update', [update('same', 1, 2), update('size', 1, 2)]),
    member('staging:issuers', 'create', [], { unchecked: 'its CRD comes from crds', operation: undefined }),
    member('prod:shop', 'update', [update('same', 1, 2), update('size', 3, 6)]),
    member('prod:old', 'delete', [deletion]),
  ];

  it('says once what is the same on several connections', () => {
    expect(text(members)).toMatchInlineSnapshot(`
      "~ shop on staging, prod (update): 2 to update
          ~ configmap/same -n shop (update)
              ~ data.a: 1 -> 2
          Only on staging:
              ~ configmap/size -n shop (update)
                  ~ data.a: 1 -> 2
          Only on prod:
              ~ configmap/size -n shop (update)
                  ~ data.a: 3 -> 6

      + issuers on staging (create)
          not checked yet: its CRD comes from crds
      - old on prod (delete): 1 to delete
          - secret/old -n shop (delete)

      Objects in all members: 4 to update, 1 to delete, and those of 1 member not checked yet.

      Plan of p: 1 member to create, 2 to update, 1 to delete, 1 unchanged."
    `);
  });

  it('in Markdown puts deletions first, and names the members of each change', () => {
    expect(markdown(members).replaceAll('`', "'")).toMatchInlineSnapshot(`
      "### Plan of 'p': 1 member to create, 2 to update, 1 to delete, 1 unchanged.

      Objects in all members: 4 to update, 1 to delete, and those of 1 member not checked yet.

      **Members**

      '''diff
      - old on prod (delete): 1 to delete
      ~ shop on staging, prod (update): 2 to update
      + issuers on staging (create)
          not checked yet: its CRD comes from crds
      '''

      **Deletions and replacements**

      '''diff
      - secret/old -n shop (delete)  [old on prod]
      '''

      **Changes**

      '''diff
      ~ configmap/same -n shop (update)  [shop on staging, prod]
          ~ data.a: 1 -> 2
      ~ configmap/size -n shop (update)  [shop on staging]
          ~ data.a: 1 -> 2
      ~ configmap/size -n shop (update)  [shop on prod]
          ~ data.a: 3 -> 6
      '''

      Plan ID: 'shop.1'"
    `);
  });

  it('shows a common object once, even if the members have different counts', () => {
    const same = update('same', 1, 2);
    const shown = text([member('a:shop', 'update', [same]), member('b:shop', 'update', [same, deletion])]);
    expect(shown.match(/^.*( on |-n shop).*$/gm)).toEqual([
      '~ shop on a, b (update)',
      '    ~ configmap/same -n shop (update)',
      '    Only on b:',
      '        - secret/old -n shop (delete)',
    ]);
  });

  it('names many connections by their exceptions', () => {
    const many = times(40, (index) => member(`c${index}:shop`, 'update', [update('a', 1, index === 7 ? 3 : 2)]));
    expect(text(many).match(/^.* on .*$/gm)).toEqual([
      '~ shop on all 40 connections (update): 1 to update',
      '    Only on all 40 connections but c7:',
      '    Only on c7:',
    ]);
  });

  it("says so if a member's changes could not be fetched", () => {
    const lost = { ...member('prod:shop', 'update', [deletion]), own: 'The server is down.' };
    expect(text([lost])).toContain('Not shown: The server is down. Try "davit watch p:prod:shop.1".');
  });

  it('of 2,000 members fits a comment, and keeps the one deletion', () => {
    const many = times(1999, (index) =>
      member(`prod:app${index}`, 'update', [update(`a${index}`, 'x'.repeat(70), 'y')]),
    );
    const comment = markdown([...many, member('prod:last', 'update', [deletion])]);
    expect(comment.length).toBeLessThan(65_536);
    expect(comment).toContain('- secret/old -n shop (delete)  [last on prod]');
    expect(comment).toContain('Abridged to fit a comment');
  });

  it("keeps users' text inside its fences", () => {
    const odd = '\n```\n@everyone <!-- davit-plan: x -->\x1b[2J';
    const own = { error: { code: 'InvalidRequest', message: odd } };
    const comment = markdown([
      member('prod:a', 'update', [update('a', odd, 'b')], { note: odd, status: 'failed', own }),
    ]);
    expect(comment).toContain('@everyone');
    expect(comment.replace(/^```\w+\n[\s\S]*?^```$/gm, '')).not.toContain('@everyone');
    expect(comment).not.toMatch(/^ {0,3}```\n.*@everyone/m);
    expect(comment).not.toContain('\x1b');
  });
});

it('words a refresh as drift', () => {
  const members = [member('staging:shop', 'unchanged'), member('prod:shop', 'update', [update('a', 1, 2)])];
  expect(text(members, { action: 'refresh' })).toMatchInlineSnapshot(`
    "~ shop on prod (changed): 1 drifted, 0 unchanged
        ~ configmap/a -n shop (changed)
            ~ data.a: is 1, declared as 2

    Refresh of p: 1 member drifted, 1 unchanged."
  `);
});

it("lists each member's result after an apply, and each chart's notes once", () => {
  const chart = (place: string) =>
    member(place, 'update', [update('a', 1, 2)], { own: { action: 'apply', notes: 'Port 80.' } });
  const error = { code: 'NotStabilized', message: 'ImagePullBackOff' };
  const members = [
    member('a:crds', 'unchanged'),
    chart('a:cache'),
    member('a:shop', 'update', [deletion], { status: 'failed', own: { error } }),
    chart('b:cache'),
    member('b:shop', 'update', [deletion], { status: 'skipped' }),
  ];
  expect(text(members, { action: 'apply', status: 'failed' })).toMatchInlineSnapshot(`
    "= crds on a (unchanged)
    ~ cache on a, b (update): 1 updated
    ~ shop on a (update): failed
        NotStabilized: ImagePullBackOff
    ~ shop on b (update): not started

    Apply of p failed. Planned: 4 members to update, 1 unchanged.

    Notes:
      cache on a, b:
        Port 80."
  `);
});

describe("the members' operations that are fetched", () => {
  const members = [
    member('a:same', 'unchanged'),
    member('a:chart', 'update'),
    member('a:app', 'update'),
    member('a:bad', 'update', [], { status: 'failed' }),
  ];
  const davit = {
    get: async () => ({ members: [{ name: 'p:a:chart', chart: {} }, { name: 'p:a:app' }] }),
    operation: async (id: string) =>
      id.includes('bad') ? Promise.reject(new DavitError('NotFound', 'Gone.')) : { id },
  };
  const fetched = async (action: string) =>
    Object.fromEntries(await fetchMemberOperations(groupOf(members, { action }), davit));

  it('for a plan are those that change', async () => {
    expect(await fetched('plan')).toEqual({
      'p:a:chart': { id: 'p:a:chart.1' },
      'p:a:app': { id: 'p:a:app.1' },
      'p:a:bad': 'Gone.',
    });
  });

  it('for an apply are only those of charts and failures', async () => {
    expect(await fetched('apply')).toEqual({ 'p:a:chart': { id: 'p:a:chart.1' }, 'p:a:bad': 'Gone.' });
  });
});

describe('progress', () => {
  const progress = (members, waitingOn) =>
    renderProgress(groupOf(members, { action: 'apply', message: 'Wave 1', waitingOn })).join('\n');

  it('has a line for each of a few members', () => {
    const members = [
      member('staging:db', 'create'),
      member('staging:shop', 'create', [], { status: 'running' }),
      member('prod:db', 'create', [], { status: 'pending' }),
    ];
    expect(progress(members, [{ id: 'p:staging:shop', reason: '0 of 1 ready' }])).toMatchInlineSnapshot(`
      "p: Wave 1
        staging  db    done
        staging  shop  running: 0 of 1 ready
        prod     db    waiting"
    `);
  });

  it('fits a terminal with 2,000 members, and shows a failure first', () => {
    const statusAt = (index: number) =>
      index < 410 ? 'succeeded' : index < 439 ? 'running' : index === 439 ? 'failed' : 'pending';
    const members = times(2000, (index) =>
      member(`c${Math.floor(index / 20)}:app${index % 20}`, 'create', [], { status: statusAt(index) }),
    );
    expect(progress(members, [])).toMatchInlineSnapshot(`
      "p: Wave 1
        c0, c1, c2, and 17 more: done
        c20: 10 of 20 members done, 10 running
        c21: 0 of 20 members done, 19 running, 1 failed
        c22, c23, c24, and 75 more: waiting
        app19 on c21: failed
        app10 on c20: running
        app11 on c20: running
        app12 on c20: running
        app13 on c20: running
        app14 on c20: running
        app15 on c20: running
        app16 on c20: running
        app17 on c20: running
        app18 on c20: running
        and 20 more members"
    `);
  });
});

it.each([
  ['only updates', false, groupOf([member('a:x', 'update', [update('a', 1, 2)])])],
  ['deletes inside a member', true, groupOf([member('a:x', 'update', [deletion])])],
  ['replaces inside a member', true, groupOf([member('a:x', 'update', [{ action: 'replace' }])])],
  ['removes a member', true, groupOf([member('a:x', 'delete')])],
  ['lets go of a member', true, groupOf([member('a:x', 'release')])],
  ['has more members than the answer shows', true, groupOf([member('a:x', 'update')], { summary: { update: 2 } })],
])('a plan that %s needs confirming: %s', (_, expected, plan) => {
  expect(needsConfirming(plan)).toBe(expected);
});

describe('davit get', () => {
  const healthy = { state: 'healthy', reason: null, checkedAt: 'now' };
  const stored = (connection: string, key: string, more = {}) => ({
    ...{ name: `p:${connection}:${key}`, connection, key, wave: 1, type: 'kubernetes_manifest', status: 'ready' },
    ...{ objectCount: 2, operation: 'op.1', drift: null, health: healthy, removed: false, ...more },
  });
  const degraded = { status: 'failed', health: { ...healthy, state: 'degraded', reason: 'ImagePullBackOff' } };

  it('shows each member, and the reasons for trouble', () => {
    const members = [
      stored('staging', 'db', { drift: { objects: 1, operation: 'op.2' } }),
      stored('staging', 'shop', degraded),
      stored('prod', 'shop', { wave: 2, status: null, objectCount: 0 }),
      stored('prod', 'old', { removed: true }),
    ];
    expect(renderMemberList('p', members, plain).join('\n')).toMatchInlineSnapshot(`
      "  WAVE  CONNECTION  MEMBER  TYPE                 STATUS             OBJECTS  HEALTH    DRIFT
        1     staging     db      kubernetes_manifest  ready              2        healthy   1 object
        1     staging     shop    kubernetes_manifest  failed             2        degraded  -
        2     prod        shop    kubernetes_manifest  not applied        0        -         -
        -     prod        old     kubernetes_manifest  ready (to delete)  2        healthy   -

      In trouble (2)
        p:staging:shop
          failed: see "davit watch op.1"
          degraded: ImagePullBackOff
        p:staging:db
          drifted in 1 object: see "davit watch op.2"

      To see a member's objects: davit get p:staging:db"
    `);
  });

  it('sums up a large group by connection', () => {
    const members = times(2000, (index) => stored(`c${index % 2}`, `app${index}`, index === 1 ? degraded : {}));
    expect(renderMemberList('p', members, plain).join('\n')).toMatchInlineSnapshot(`
      "  WAVE  CONNECTION  MEMBERS              HEALTH    DRIFT
        1     c0          1000 ready           healthy   -
        1     c1          1 failed, 999 ready  degraded  -

      In trouble (1)
        p:c1:app1
          failed: see "davit watch op.1"
          degraded: ImagePullBackOff

      To list a connection's members: davit list --prefix p:c0:"
    `);
  });
});

it("shows a member's manifest as YAML in a diff of two revisions", () => {
  const list = (name: string) => JSON.stringify({ kind: 'List', items: [{ kind: 'Pod', name }] });
  const fields = [{ path: '/properties/manifest', before: list('a'), after: list('b') }];
  const changes = [{ id: 'resources.shop', action: 'update', fields }];
  const shown = renderDiff({ name: 'p', from: 1, to: 2, changes, warnings: [] }, plain).join('\n');
  expect(shown).toMatch(/- name: a\n +\+ name: b\n/);
  expect(shown).toContain('From revision 1 to 2 of p: 1 member changed.');
});

describe('davit output', () => {
  const outputs = { 'p:eu.prod:db': { host: 'eu' }, 'p:staging:db': { host: 'test' }, 'p:dns:zone': { id: 'z1' } };
  const find = (key: string) => findMemberOutput({ name: 'p', outputs }, key);

  it.each([
    ['zone.id', 'z1'],
    ['zone', { id: 'z1' }],
    ['staging:db.host', 'test'],
    ['eu.prod:db.host', 'eu'],
    ['eu.prod:db', { host: 'eu' }],
    ['p:staging:db', { host: 'test' }],
  ])('finds %s', (key, value) => {
    expect(find(key)).toEqual(value);
  });

  it('lists the choices for an output that several connections have, or that none has', () => {
    expect(() => find('db.host')).toThrow('Give one of these: eu.prod:db.host, staging:db.host.');
    expect(() => find('db.port')).toThrow('Its outputs are: db.host, zone.id.');
  });
});
