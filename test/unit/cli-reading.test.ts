import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { findOutput } from '../../cli/commands/output.ts';
import { renderHistory } from '../../cli/render/history.ts';
import { callerCell, messageCell } from '../../cli/render/listing.ts';
import { renderResource } from '../../cli/render/resource.ts';
import { renderConnections, renderResources } from '../../cli/render/resources.ts';
import { renderDiff, renderRevision, renderRevisions } from '../../cli/render/revisions.ts';
import { isUneventful } from '../../shared/display/operations.ts';
import { operation, plain } from '../support/rendering.ts';

const at = '2030-01-01T00:00:00.000Z';
const healthy = { state: 'healthy', reason: null, checkedAt: at };
const object = (id, more = {}) => ({ id, outputs: {}, origin: 'created', keptBecause: null, health: healthy, ...more });

const resource = (more = {}) => ({
  ...{ name: 'shop', type: 'kubernetes_manifest', connection: 'prod', status: 'ready', updatedAt: at, revision: 3 },
  ...{ health: healthy, options: {}, outputs: {}, objectCount: 0, objects: [], waitingOn: [] },
  ...more,
});
const shown = (more) => renderResource(resource(more), plain).join('\n');

const revision = (more = {}) => ({
  ...{ name: 'shop', type: 'kubernetes_manifest', connection: 'prod', revision: 2, operation: 'shop.1' },
  ...{ status: 'succeeded', caller: null, message: null, createdAt: at, properties: null },
  ...more,
});

describe('get', () => {
  it('leaves out the facts that do not apply', () => {
    expect(shown({})).not.toMatch(/Stack|Suspended|Last error|Waiting|delete/);
    expect(shown({ stack: { id: 'arn:shop', logicalId: 'Reader' } })).toMatch(/^Stack +arn:shop \(Reader\)$/m);
  });

  it('gives each line of an error and each wait a row', () => {
    const lastError = { code: 'NotStabilized', message: 'one\ntwo', action: 'apply', operation: 'shop.1', at };
    const waitingOn = ['a', 'b'].map((id) => ({ id, reason: 'not ready' }));
    expect(shown({ lastError, waitingOn })).toContain(
      [
        'Waiting on  a: not ready',
        '            b: not ready',
        'Last error  NotStabilized in the apply at 2030-01-01T00:00:00Z (shop.1)',
        '            one',
        '            two',
      ].join('\n'),
    );
  });

  it('gives the health of the objects that are not healthy, and a shared reason once', () => {
    const unknown = { state: 'unknown', reason: 'the cluster is down', checkedAt: at };
    const missing = { state: 'degraded', reason: 'missing', checkedAt: at };
    const objects = [object('a'), object('b', { health: unknown }), object('c', { health: missing })];
    const text = shown({ health: unknown, objects });
    expect(text).toMatch(/^Health +unknown, at 2030-01-01T00:00:00Z\n +the cluster is down$/m);
    expect(text).toMatch(/\n {2}a\n {2}b\n {4}unknown\n {2}c\n {4}degraded: missing$/);
  });

  it('points to --delete-adopted only where the flag would help', () => {
    const objects = [object('a', { origin: 'adopted', keptBecause: 'It was adopted.' })];
    expect(shown({ objects })).toMatch(
      /Stays after a delete\. It was adopted\.\n\n.*"davit delete shop --delete-adopted"/,
    );
    expect(shown({ objects, options: { deletionPolicy: 'retain' } })).not.toContain('--delete-adopted');
    expect(shown({ objects: [object('a', { keptBecause: 'base claims it' })] })).not.toContain('--delete-adopted');
  });
});

it('says in get and in list that a delete is unfinished', () => {
  const unfinished = { status: 'failed', deleteUnfinished: true };
  expect(shown(unfinished)).toMatch(/^Status +failed \(delete unfinished\)$/m);
  expect(renderResources([resource(unfinished)], plain)[1]).toContain('failed (delete unfinished)');
});

describe('a history', () => {
  it('says who did what, and tells a correction from an apply', () => {
    const summary = { update: 1 };
    const items = [
      operation({ action: 'suspend', message: 'Suspended: fire' }),
      operation({ action: 'rollback', summary, revision: 3, restores: 1, revisionMessage: 'Undo' }),
      operation({ action: 'apply', summary, revision: 2, scheduled: true, caller: 'schedule' }),
      operation({ action: 'apply', summary, revision: 2, caller: 'arn:aws:iam::111122223333:user/ada' }),
    ];
    expect(renderHistory(items, plain)).toEqual([
      'OPERATION  ACTION      STATUS     REVISION        CALLER    STARTED               TOOK  RESULT     MESSAGE',
      'shop.1     suspend     succeeded  -               me        2030-01-01T00:00:00Z  1.5s  -          Suspended: fire',
      'shop.1     rollback    succeeded  3 (restores 1)  me        2030-01-01T00:00:00Z  1.5s  1 updated  Undo',
      'shop.1     correction  succeeded  2               schedule  2030-01-01T00:00:00Z  1.5s  1 updated',
      'shop.1     apply       succeeded  2               user/ada  2030-01-01T00:00:00Z  1.5s  1 updated',
    ]);
  });

  it.each([
    [{}, true],
    [{ scheduled: undefined }, false],
    [{ status: 'failed' }, false],
    [{ summary: { update: 1 } }, false],
    [{ action: 'apply' }, false],
  ])('hides a scheduled check with %j: %s', (more, hidden) => {
    const check = operation({ action: 'refresh', scheduled: true, summary: { unchanged: 2 }, ...more });
    expect(isUneventful(check)).toBe(hidden);
  });

  it.each([
    ['arn:aws:sts::111122223333:assumed-role/Deploy/ada', 'Deploy/ada'],
    [
      'arn:aws:sts::1:assumed-role/AWSReservedSSO_Admin_0123456789abcdef/ada@example.com',
      '...3456789abcdef/ada@example.com',
    ],
    ['arn:aws-cn:cloudformation:cn-north-1:111122223333:stack/Shop/0a1b-2c3d', 'stack/Shop'],
    ['events:my.pipeline', 'events:my.pipeline'],
    [null, '-'],
  ])('shortens the caller %s', (caller, cell) => {
    expect(callerCell(caller)).toBe(cell);
  });

  it('shows the start of a long message, and never half a character', () => {
    expect(messageCell('Subject\n\nBody')).toBe('Subject...');
    expect(messageCell('🚢'.repeat(100))).toBe(`${'🚢'.repeat(72)}...`);
  });
});

it("shows a revision's List of objects as YAML documents", () => {
  const items = ['a', 'b'].map((name) => ({ kind: 'ConfigMap', metadata: { name } }));
  const properties = { manifest: JSON.stringify({ apiVersion: 'v1', kind: 'List', items }) };
  const document = (name) => `    kind: ConfigMap\n    metadata:\n      name: ${name}`;
  expect(renderRevision(revision({ properties }), plain).join('\n')).toContain(
    `Properties\n  manifest: |\n${document('a')}\n    ---\n${document('b')}`,
  );
});

it('lets no text control the terminal', () => {
  const hostile = fc.string({ unit: fc.constantFrom('a', ' ', '\n', '\r', '\x1b', '\x9b', '\u202e', '\u2028') });
  const property = fc.property(hostile, (text) => {
    const health = { state: 'degraded', reason: text, checkedAt: text };
    const own = { ...health, reason: `${text}2` };
    const stored = resource({
      ...{ name: text, health, deleteUnfinished: true, waitingOn: [{ id: text, reason: text }] },
      suspended: { by: text, reason: text, since: text, until: text },
      lastError: { code: text, message: text, action: text, operation: text, at: text },
      objects: [object(text, { origin: 'adopted', keptBecause: text, health: own, outputs: { [text]: text } })],
    });
    const old = revision({ caller: text, message: text, properties: { manifest: text, [text]: [text] } });
    const lines = [
      renderResource(stored, plain),
      renderResources([stored], plain),
      renderConnections([{ name: text, provider: text, lastContact: text }], plain),
      renderHistory([operation({ caller: text, revisionMessage: text })], plain),
      renderRevision(old, plain),
      renderRevisions([old], plain),
      renderDiff({ name: text, from: 1, to: 2, changes: [] }, plain),
    ];
    expect(lines.flat().join('')).toMatch(/^[ -~]+$/);
  });
  fc.assert(property, { seed: 1 });
});

describe('an output', () => {
  const objects = [
    object('_/Service/shop/web', { outputs: { uid: '1', address: 'web.example', port: 80 } }),
    object('_/Service/shop/db', { outputs: { uid: '2', port: 5432 } }),
  ];
  const outputs = Object.fromEntries(objects.map((each) => [each.id, each.outputs]));

  it.each([
    ['address', 'web.example'],
    ['_/Service/shop/db', { uid: '2', port: 5432 }],
    ['svc/db', { uid: '2', port: 5432 }],
  ])('of a manifest is found by %s, also in an answer that was too large', (key, value) => {
    expect(findOutput(resource({ objects, outputs }), key)).toEqual(value);
    expect(findOutput(resource({ objects }), key)).toEqual(value);
  });

  it.each([
    ['port', /2 objects of shop have the output "port": _\/Service\/shop\/web, _\/Service\/shop\/db/],
    ['adress', /Its outputs are: uid, address, port\. Its objects are: _\/Service\/shop\/web, /],
    ['constructor', /no output or object "constructor"/],
  ])('called %s is refused, with what there is', (key, message) => {
    expect(() => findOutput(resource({ objects, outputs }), key)).toThrow(message);
  });

  it("of a type with one object is the resource's own, while a replacement has two", () => {
    const both = ['old', 'new'].map((id) => object(id, { outputs: { id } }));
    expect(findOutput(resource({ objects: both, outputs: { id: 'old' } }), 'id')).toBe('old');
  });
});
