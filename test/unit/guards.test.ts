import { describe, expect, it } from 'vitest';
import { checkGuards } from '../../shared/engine/plan/guards.ts';
import { planned } from '../../shared/engine/plan/planned-changes.ts';

const change = (action: string, id: string, losses?) =>
  planned({ id, action, stage: 0, digest: action === 'delete' ? undefined : 'digest' }, {}, losses);
const data = (id: string, more = {}) => ({ id, holdsData: true, ...more });
const noData = (id: string, more = {}) => ({ id, holdsData: false, ...more });
const unseen = { unseen: { code: 'AccessDenied', message: 'Listing is forbidden.' } };
const justMade = { resource: 'me', madeAfter: 'good' };

/** The resource `me` is applied. Of the other resources, only `safe` is protected. */
function check(changes, { options = {}, claims = {}, policy = {}, request = {}, reverting = false } = {}) {
  const state = {
    name: 'me',
    resource: { name: 'me', lastGood: { operation: 'good' } },
    request: { options, goal: { kind: 'declare' }, ...request },
    policy: { whenGuarded: 'refuse', ...policy },
    reverting,
    recordOf: (id) => claims[id] && { claims: [claims[id]], origin: 'created' },
    isProtected: (resource) => resource === 'safe',
  };
  return checkGuards(state, changes);
}

const prune = change('delete', 'map', []);
const replace = change('replace', 'job', []);
const namespace = (...losses) => change('delete', 'namespace', losses);
const protect = { protect: true };
const removing = (retain = false) => ({ goal: { kind: 'remove', retain } });

describe('the guards', () => {
  it.each([
    ['a prune', [prune], {}],
    ['an update of a protected resource', [change('update', 'map')], { options: protect }],
    ['a prune that lifts protect', [prune], { options: { protect: false }, request: { earlier: protect } }],
    ['forgetting a protected resource', [], { options: protect, request: removing(true) }],
    [
      'a rollback of what the failed apply made',
      [prune],
      { options: protect, reverting: true, claims: { map: justMade } },
    ],
    ['a prune under replace: never', [prune], { options: { replace: 'never' } }],
    ['the delete of a resource that holds data', [change('delete', 'disk', [data('disk')])], { request: removing() }],
    ['a cascade to objects without data', [namespace(noData('pod'))], {}],
    ['a cascade to what is pruned anyway', [namespace(data('disk')), change('delete', 'disk', [])], {}],
    ['a cascade with allowDataLoss', [namespace(data('disk'))], { options: { allowDataLoss: true } }],
    [
      'a cascade to the object that allowDataLoss names',
      [namespace(data('disk'))],
      { options: { allowDataLoss: ['disk'] } },
    ],
    ['a loss that another object prevents', [namespace(data('disk', { sparedBy: ['other'] }))], {}],
    [
      'a replacement that takes along what is made again',
      [change('replace', 'crd', [data('cr')]), change('unchanged', 'cr')],
      {},
    ],
  ])('pass %s', (_reason, changes, state) => {
    expect(check(changes, state)).toEqual({ passed: changes, objections: [], warnings: [] });
  });

  it.each([
    ['the delete of a protected resource', 'Protected', [], { options: protect, request: removing() }],
    ['a prune of a protected resource', 'Protected', [prune], { options: protect }],
    ['a replacement in a protected resource', 'Protected', [replace], { options: protect }],
    ['a prune that only leaves out protect', 'Protected', [prune], { request: { earlier: protect } }],
    ['a rollback that deletes an older object', 'Protected', [prune], { options: protect, reverting: true }],
    [
      "a cascade to a protected resource's object, even with allowDataLoss,",
      'Protected',
      [namespace(noData('map'))],
      { options: { allowDataLoss: true }, claims: { map: { resource: 'safe' } } },
    ],
    [
      'a cascade that may reach an unreadable protected object',
      'Protected',
      [namespace(noData('map', { ...unseen, onlyIfProtected: true }))],
      { claims: { map: { resource: 'safe' } } },
    ],
    ['a replacement under replace: never', 'NotUpdatable', [replace], { options: { replace: 'never' } }],
    ['a prune of an object with data', 'DataLoss', [change('delete', 'disk', [data('disk')])], {}],
    [
      "a cascade to another resource's object",
      'DataLoss',
      [namespace(noData('map'))],
      { claims: { map: { resource: 'other' } } },
    ],
    ['a cascade to what stays declared', 'DataLoss', [namespace(noData('map')), change('unchanged', 'map')], {}],
    [
      'a cascade to an object that allowDataLoss does not name',
      'DataLoss',
      [namespace(data('disk'))],
      { options: { allowDataLoss: ['other'] } },
    ],
    ['a cascade that cannot be seen', 'DataLoss', [namespace(data('claims', unseen))], {}],
    [
      'a replacement that takes along what cannot be made again',
      'DataLoss',
      [change('replace', 'ns', [data('disk', { irreplaceable: true })]), change('unchanged', 'disk')],
      {},
    ],
  ])('refuse %s as %s', (_reason, code, changes, state) => {
    expect(check(changes, state).objections.map((objection) => objection.code)).toEqual([code]);
  });
});

describe("with whenGuarded: 'skip'", () => {
  const policy = { whenGuarded: 'skip' };
  const actions = ({ passed }) => passed.map(({ task }) => task.action);

  it('an object that may not be deleted is let go of, and so is the Namespace that would take it along', () => {
    const guarded = check([change('delete', 'disk', [data('disk')]), namespace(data('disk')), prune], { policy });
    expect([actions(guarded), guarded.objections]).toEqual([['release', 'release', 'delete'], []]);
    expect(guarded.warnings).toEqual([expect.stringContaining('disk'), expect.stringContaining('namespace')]);
  });

  it("a replacement is still refused, but is left out of the caller's rollback", () => {
    expect(check([replace], { policy, options: protect }).objections).toMatchObject([{ code: 'Protected' }]);
    expect(actions(check([replace], { policy, options: protect, request: { undoing: true } }))).toEqual(['unchanged']);
  });
});
