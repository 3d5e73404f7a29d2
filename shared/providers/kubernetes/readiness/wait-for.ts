import { someOf } from '../../../model/errors.ts';
import type { Json } from '../../../model/json.ts';
import { type Match, type Step, select } from '../../../model/json-path.ts';
import { namesKind } from '../../../model/kind-names.ts';
import { masked } from '../../../model/operation.ts';
import type { Readiness } from '../../../model/remote-object.ts';
import type { SensitiveRule } from '../../../model/sensitive-fields/rules.ts';
import { parseWaitCheck, type WaitRule } from '../../../model/wait-for.ts';
import type { LiveObject } from '../api/cluster.ts';
import { maskedObject } from '../manifest/mask.ts';
import type { Identity } from '../object-id.ts';
import { isSinceLastChange } from './rules/generation.ts';
import { chain, failed, notObserved, quote, ready, shown, waiting } from './rules/results.ts';
import { conditionsIn, isOlder, numberAt, statusText, textAt } from './rules/status.ts';

export function waitRulesFor(identity: Identity, rules: WaitRule[]): WaitRule[] {
  const { name, namespace } = identity;
  return rules.filter(
    (rule) =>
      namesKind(rule.kind, identity) && (rule.name ?? name) === name && (rule.namespace ?? namespace) === namespace,
  );
}

const same = (a: string | undefined, b: string) => a?.toLowerCase() === b.toLowerCase();

/** Ready when every `for` holds, and failed as soon as one `failOn` does. */
export function readinessBy(rules: WaitRule[], live: LiveObject, now: number, sensitive?: SensitiveRule[]): Readiness {
  // Sensitive fields are masked first, because the result of a rule would otherwise reveal their values.
  const object = { ...live, ...maskedObject(live, sensitive) };
  const failures = rules.flatMap(({ failOn }) =>
    failOn ? evaluate(failOn, object).flatMap((result) => (result.holds ? { ...result, failOn } : [])) : [],
  );
  const failure = failures.find(({ observed }) => isSinceLastChange(live, observed, now));
  if (failure) return failed(`failOn ${failure.failOn} holds`, failure.says);

  for (const rule of rules) {
    const results = evaluate(rule.for, object);
    if (results.some(({ observed }) => isOlder(live, observed))) return notObserved(live);
    const unmet = results.filter(({ holds }) => !holds).map(({ says = '' }) => says);
    if (unmet.length > 0) return waiting(`${rule.for} does not hold yet`, someOf([...new Set(unmet)], 3, '; '));
  }
  // A failure with no `observedGeneration` may predate the last change. It does not fail the wait, but the object is
  // not ready while it holds.
  const doubt = failures.find(({ observed }) => observed === undefined);
  return doubt ? waiting(`failOn ${doubt.failOn} still holds`, doubt.says) : ready;
}

/** The result of a check on one condition or one selected value. */
interface CheckResult {
  holds: boolean;
  says?: string;
  /** The `observedGeneration` of the result, if the object has one. */
  observed?: number;
}

function evaluate(text: string, object: LiveObject): CheckResult[] {
  const check = parseWaitCheck(text);
  if (check.type === 'create') return [];
  if (check.type === 'invalid') return [{ holds: false, says: `the rule ${check.problem}` }];
  if (check.type === 'jsonpath') return evaluatePath(object, check.steps, check.value);

  const conditions = conditionsIn(object.status);
  const types = conditions.flatMap((one) => shown(textAt(one, 'type')) || []);
  const condition = conditions.find((one) => same(textAt(one, 'type'), check.name));
  if (!condition)
    return [{ holds: false, says: `it has ${types.length > 0 ? `only ${someOf(types)}` : 'no conditions'}` }];
  const status = statusText(condition);
  return [
    {
      holds: same(status, check.status),
      says: chain(`it says ${condition.type}=${shown(status)}`, quote(condition)),
      observed: numberAt(condition, 'observedGeneration') ?? numberAt(object, 'status', 'observedGeneration'),
    },
  ];
}

function evaluatePath(object: LiveObject, steps: Step[], wanted: string | undefined): CheckResult[] {
  const matches = select(object, steps);
  if (matches.length === 0) return [{ holds: false, says: 'nothing is at that path' }];
  // A spec may hold a password, so only the status is quoted.
  const inStatus = steps[0]?.type === 'field' && steps[0].name === 'status';
  return matches.map((match) => {
    const text = scalarText(match.value);
    if (text === masked && wanted !== undefined)
      return { holds: false, says: 'it is sensitive, so it is not compared' };
    const holds = wanted === undefined || text === wanted;
    const unquoted = holds ? undefined : text === undefined ? 'it is a list or a mapping' : 'it has another value';
    const said = inStatus && text !== undefined && chain(`it is "${shown(text)}"`, quote(match.parent?.value));
    return { holds, says: said || unquoted, observed: inStatus ? observedIn(match) : undefined };
  });
}

const scalarText = (value: Json) => (typeof value === 'object' ? undefined : String(value).trim());

/** The nearest `observedGeneration` around a value: a condition's own, or else that of the status. */
function observedIn(match: Match | undefined): number | undefined {
  return match && (numberAt(match.value, 'observedGeneration') ?? observedIn(match.parent));
}
