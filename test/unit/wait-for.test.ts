import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { waitRuleSchema } from '../../shared/model/wait-for.ts';
import { readinessBy, waitRulesFor } from '../../shared/providers/kubernetes/readiness/wait-for.ts';

const widget = {
  apiVersion: 'example.com/v1',
  kind: 'Widget',
  metadata: { name: 'w', generation: 1, labels: { 'example.com/tier': 'gold' } },
  spec: { password: 'hunter2' },
  status: {
    phase: 'Running',
    size: 3,
    sealed: true,
    members: [
      { state: 'up', rank: 1 },
      { state: 'down', rank: 2 },
    ],
    conditions: [
      { type: 'Ready', status: 'True' },
      { type: 'Degraded', status: 'False', reason: 'Fine' },
    ],
  },
};

function outcome(rules, object = widget) {
  const parsed = [rules].flat().map((rule) => waitRuleSchema.parse({ kind: 'Widget', ...rule }));
  const { state, reason } = readinessBy(parsed, object, 0);
  return reason ? `${state}: ${reason}` : state;
}

test.each([
  'create',
  'condition=ready',
  'condition=degraded=false',
  'jsonpath={.status.phase}=Running',
  'jsonpath=status.phase=Running',
  "jsonpath='{.status.phase}'=Running",
  "jsonpath='{.status.phase}=Running'",
  '\'jsonpath={.status.phase}="Running"\'',
  'jsonpath={.status.size}=3',
  'jsonpath={.status.sealed}=true',
  'jsonpath={.status.members}',
  'jsonpath={.status.members[0].state}=up',
  'jsonpath={.status.members[-1].state}=down',
  'jsonpath={.status.members[1:].state}=down',
  'jsonpath={.status.members[?(@.rank < 2)].state}=up',
  'jsonpath={.status.members[?(@.state!="up")].rank}=2',
  'jsonpath={.status.conditions[?(@.type=="Ready")].status}=True',
  "jsonpath={.status.conditions[?(@.type=='Degraded')].status}=False",
  'jsonpath={.status.conditions[?(@.reason)].type}=Degraded',
  'jsonpath={.metadata.labels.example\\.com/tier}=gold',
  "jsonpath={.metadata.labels['example.com/tier']}=gold",
  'jsonpath={..phase}=Running',
])('%s holds', (check) => expect(outcome({ for: check })).toBe('ready'));

test.each([
  ['condition=Synced', 'it has only Ready, Degraded'],
  ['condition=Synced=False', 'it has only Ready, Degraded'],
  ['condition=Degraded', 'it says Degraded=False: Fine'],
  ['jsonpath={.status.phase}=running', 'it is "Running"'],
  ['jsonpath={.status.members[*].state}=up', 'it is "down"'],
  ['jsonpath={.status.members}=up', 'it is a list or a mapping'],
  ['jsonpath={.status.members[2]}', 'nothing is at that path'],
  ['jsonpath={.status.constructor}', 'nothing is at that path'],
  ['jsonpath={.spec.password}=other', 'it has another value'],
])('%s does not hold, as %s', (check, cause) => {
  expect(outcome({ for: check })).toBe(`waiting: ${check} does not hold yet: ${cause}`);
});

test('every rule must hold, and one failOn is enough to fail', () => {
  expect(outcome([{ for: 'create' }, { for: 'condition=Synced' }])).toMatch(/^waiting: condition=Synced/);
  expect(outcome({ for: 'create', failOn: 'condition=Degraded' })).toBe('ready');
  expect(outcome([{ for: 'condition=Synced' }, { for: 'create', failOn: 'jsonpath={..state}=down' }])).toMatch(
    /^failed/,
  );
});

describe('after an update', () => {
  const updated = (status) => ({ ...widget, metadata: { generation: 2 }, status });
  const unseen = 'waiting: its controller has not reported on generation 2 yet';
  const conditions = [{ type: 'Ready', status: 'True', observedGeneration: 1 }];
  const phases = { for: 'jsonpath={.status.phase}=Up', failOn: 'jsonpath={.status.phase}=Down' };

  test.each([
    [{ for: 'condition=Ready' }, { observedGeneration: 2, conditions }, unseen],
    [{ for: 'jsonpath={.status.conditions[0].status}=True' }, { conditions }, unseen],
    [phases, { observedGeneration: 1, phase: 'Up' }, unseen],
    [phases, { observedGeneration: 1, phase: 'Down' }, unseen],
    [phases, { observedGeneration: 2, phase: 'Down' }, `failed: failOn ${phases.failOn} holds: it is "Down"`],
    [phases, { phase: 'Down' }, `waiting: ${phases.for} does not hold yet: it is "Down"`],
    [{ for: 'create' }, { observedGeneration: 1 }, 'ready'],
  ])('%j on %j gives "%s"', (rule, status, expected) => expect(outcome(rule, updated(status))).toBe(expected));
});

test("a right guess at a Secret's value fares like a wrong one", () => {
  const secret = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 's' }, data: { pin: 'MTIzNA' } };
  for (const path of ['.data.pin', '..pin', '.*.*']) {
    const guess = (value: string) => outcome({ for: `jsonpath={${path}}=${value}` }, secret).replace(value, 'GUESS');
    expect(guess('MTIzNA')).toBe(guess('OTk5OQ'));
  }
  expect(outcome({ for: 'jsonpath={.data.pin}' }, secret)).toBe('ready');
});

test.each([
  [{ for: 'Ready' }, 'must be condition=NAME'],
  [{ for: '' }, 'must be condition=NAME'],
  [{ for: 'delete' }, 'write create for no wait'],
  [{ for: 'condition=' }, 'names no condition'],
  [{ for: 'condition=Ready==True' }, 'at most one status'],
  [{ for: 'condition=Ready,Synced' }, 'one condition'],
  [{ for: 'jsonpath={}' }, 'empty JSONPath'],
  [{ for: 'jsonpath={.status.phase=Up' }, 'is not closed'],
  [{ for: 'jsonpath={.status.phase}=' }, 'no value'],
  [{ for: 'jsonpath={.status.phase}==Up' }, 'has =='],
  [{ for: 'jsonpath={.items[?(@.n=1)]}' }, 'cannot be read from "[?(@.n=1)]}" on'],
  [{ for: 'create', failOn: 'create' }, 'always holds'],
  [{ for: 'create', failOn: 'Failed' }, 'must be condition=NAME'],
  [{ kind: 'Secret', for: 'jsonpath={.data.pin}=MTIzNA' }, 'wait for the key alone'],
])('%j is refused', (rule, message) => {
  expect(waitRuleSchema.safeParse({ kind: 'Widget', ...rule }).error?.issues).toMatchObject([
    { path: ['failOn' in rule ? 'failOn' : 'for'], message: expect.stringContaining(message) },
  ]);
});

test('any JSONPath is either refused or evaluated', () => {
  const pieces = fc.constantFrom(...'. .. * [ ] { } ?( ) @ == = \' " \\ : -1 0 status members state $'.split(' '));
  const property = fc.property(fc.array(pieces, { maxLength: 12 }), (parts) => {
    const rule = { kind: 'Widget', for: `jsonpath={.status${parts.join('')}}` };
    if (waitRuleSchema.safeParse(rule).success) expect(outcome(rule)).toMatch(/^(ready|waiting)/);
  });
  fc.assert(property, { seed: 1, numRuns: 400 });
});

test('a kind matches in any case, as a plural, and with its group', () => {
  const identity = { group: 'example.com', kind: 'Policy', namespace: 'shop', name: 'p' };
  const matching = ['Policy', 'policy', 'policies', 'policies.example.com', 'example.com/Policy'].map((kind) => ({
    kind,
  }));
  const others = [{ kind: 'Policy.other.com' }, { kind: 'Policy', name: 'q' }, { kind: 'Policy', namespace: 'bank' }];
  expect(waitRulesFor(identity, [...matching, ...others])).toEqual(matching);
});
