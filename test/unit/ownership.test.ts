import { describe, expect, it } from 'vitest';
import { ownership, reasonToKeep, withClaim, withContent, withoutClaim } from '../../shared/engine/ownership/claims.ts';

const absent = { state: 'absent' };
const present = (more = {}) => ({ state: 'present', uid: 'uid', mark: 'mark', ...more });
const record = (claims: string[], more = {}) => ({
  claims: claims.map((resource) => ({ resource })),
  origin: 'created',
  mark: 'mark',
  uid: 'uid',
  outputs: {},
  ...more,
});
const me = (more = {}) => ({ resource: 'me', ...more });
const sharedWith = (sharesWith: string) => record([], { claims: [{ resource: 'other', sharesWith }] });

describe('a resource that declares an object', () => {
  it.each([
    ['holds one that does not exist', undefined, absent, me(), 'holds'],
    ['holds the one that it made', record(['me']), present(), me(), 'holds'],
    [
      'holds the one that has its mark, when a create went unanswered',
      record(['me'], { uid: undefined }),
      present(),
      me(),
      'holds',
    ],
    ['holds the name of one that is terminating', undefined, present({ terminating: 'finalizers' }), me(), 'holds'],
    ['takes an unmanaged one with adopt', undefined, present(), me({ adopt: true }), 'takes'],
    ['takes an unmanaged one by import', undefined, present(), me({ importing: true }), 'takes'],
    ['takes a built-in one unasked', undefined, present(), me({ builtIn: true }), 'takes'],
    ["takes another resource's with adopt", record(['other']), present(), me({ adopt: true }), 'takes'],
    ['takes one from a resource of the same manager', sharedWith('a'), present(), me({ sharesWith: 'a' }), 'takes'],
    ['follows one that a newer claim holds', record(['me', 'other']), present(), me(), 'follows'],
    ['takes that back with adopt', record(['me', 'other']), present(), me({ adopt: true }), 'takes'],
  ])('%s', (_reason, stored, live, claimant, expected) => {
    expect(ownership('id', stored, live, claimant)).toBe(expected);
  });

  it.each([
    ['an unmanaged one', undefined, present(), me(), 'does not manage it'],
    ['a copy that carries its mark', record(['me']), present({ uid: 'copy' }), me(), 'made again by someone else'],
    ["another resource's", record(['other']), present(), me(), 'held by the resource other'],
    ["another resource's, even while that does not exist", record(['other']), absent, me(), 'held by'],
    ["another resource's by import", record(['other']), present(), me({ importing: true }), 'held by'],
    ['one of another manager', sharedWith('a'), present(), me({ sharesWith: 'b' }), 'held by'],
  ])('is refused %s', (_reason, stored, live, claimant, message) => {
    expect(() => ownership('id', stored, live, claimant)).toThrow(message);
  });
});

describe('a claim', () => {
  const adopted = { origin: 'adopted' };
  it.each([
    [
      'on a new object has a new mark and no UID',
      undefined,
      absent,
      me(),
      { origin: 'created', mark: 'new', uid: undefined },
    ],
    [
      'keeps the mark of a create that may still land',
      record(['me'], { uid: undefined }),
      absent,
      me(),
      { mark: 'mark' },
    ],
    ['on an object that vanished has a new mark', record(['me']), absent, me(), { mark: 'new', uid: undefined }],
    ['on an unmanaged object adopts it', undefined, present(), me(), { origin: 'adopted', mark: 'new', uid: 'uid' }],
    [
      'by import owns an object that was adopted',
      record(['me'], adopted),
      present(),
      me({ importing: true }),
      { origin: 'imported' },
    ],
    [
      "on another resource's object keeps its origin",
      record(['other']),
      present(),
      me(),
      { origin: 'created', mark: 'mark' },
    ],
    [
      'on the replacement of an adopted object stays adopted',
      record(['me'], { ...adopted, deletedForReplacement: 'op' }),
      absent,
      me(),
      adopted,
    ],
    [
      'on an adopted object that vanished owns the new one',
      record(['me'], adopted),
      absent,
      me(),
      { origin: 'created' },
    ],
  ])('%s', (_reason, stored, live, claimant, expected) => {
    expect({ uid: undefined, ...withClaim(stored, live, claimant, 'new') }).toMatchObject(expected);
  });

  it.each([
    [['other'], ['other', 'me']],
    [
      ['me', 'other'],
      ['other', 'me'],
    ],
    [
      ['other', 'me'],
      ['other', 'me'],
    ],
  ])('after %j comes last, and once', (before, after) => {
    expect(withClaim(record(before), present(), me(), 'new').claims.map(({ resource }) => resource)).toEqual(after);
  });

  it('is settled by a write, which ends the flag and the replacement', () => {
    const during = record(['me'], { uid: undefined, busy: { operation: 'op' }, deletedForReplacement: 'op' });
    expect(withContent(during, { uid: 'next' }, 'digest')).toEqual(record(['me'], { uid: 'next', digest: 'digest' }));
  });

  it.each([
    ['takes the record along if it is the last', record(['me']), undefined],
    ['hands the object to the claim before', record(['other', 'me']), record(['other'])],
    ['changes nothing if it was never there', record(['other']), record(['other'])],
  ])('that ends %s', (_reason, before, after) => {
    expect(withoutClaim(before, 'me')).toEqual(after);
  });
});

describe('when its last claim ends, an object', () => {
  const resource = { name: 'me', lastGood: { operation: 'good' } };
  const justMade = { claims: [{ resource: 'me', madeAfter: 'good' }] };
  it.each([
    ['that Davit made', 'goes', {}, {}],
    ['that was imported', 'goes', { origin: 'imported' }, {}],
    ['whose import failed', 'stays', { origin: 'imported' }, { resource: { name: 'me' } }],
    ['that was adopted', 'stays', { origin: 'adopted' }, {}],
    ['that was adopted, with deletionPolicy delete,', 'goes', { origin: 'adopted' }, { deletionPolicy: 'delete' }],
    ['that is built in, whatever the policy,', 'stays', { origin: 'built-in' }, { deletionPolicy: 'delete' }],
    ['with deletionPolicy retain', 'stays', {}, { deletionPolicy: 'retain' }],
    ['whose resource is only forgotten', 'stays', {}, { forgetting: true, deletionPolicy: 'delete' }],
    [
      'that a rolled-back apply made, whatever the policy,',
      'goes',
      justMade,
      { reverting: true, deletionPolicy: 'retain' },
    ],
    [
      'that a rolled-back apply adopted, whatever the policy,',
      'stays',
      { origin: 'adopted' },
      { reverting: true, deletionPolicy: 'delete' },
    ],
    [
      'that is retained, and older than a rolled-back apply,',
      'stays',
      {},
      { reverting: true, deletionPolicy: 'retain' },
    ],
  ])('%s %s', (_reason, fate, stored, release) => {
    expect(reasonToKeep(record(['me'], stored), { resource, ...release }) ? 'stays' : 'goes').toBe(fate);
  });
});
