// A resource with an unknown value is planned twice, with two stand-ins for it. What differs between the two plans
// turns on the value, even where a chart has transformed it, and is not shown.
import { childOf, isObject, isSameJson, type Json, type JsonObject } from '../../shared/model/json.ts';
import { type Change, type FieldChange, masked, type Operation } from '../../shared/model/operation.ts';
import { mapObjectPlans, type Outcome, objectPlans, withChanges } from './item.ts';

/** Small numbers pass as a name, a port, a count and a quantity alike. */
export const standIns = ['1', '2'] as const;

const knownLater = '(known after deployment)';

function commonValue(one: Json | undefined, other: Json | undefined): Json | undefined {
  if (isSameJson(one, other)) return one;
  if (Array.isArray(one) && Array.isArray(other)) return one.map((item, at) => commonValue(item, other[at]) ?? null);
  if (!isObject(one) || !isObject(other)) return knownLater;
  const entries = Object.entries(one).map(([key, item]) =>
    Object.hasOwn(other, key) ? [key, commonValue(item, childOf(other, key))] : [knownLater, knownLater],
  );
  return Object.fromEntries(entries);
}

const commonContent = (one?: JsonObject, other?: JsonObject) => one && other && (commonValue(one, other) as JsonObject);

function commonChange(one: Change, other: Change): Change {
  // A masked or withheld value looks the same in both plans, whatever it is.
  const isCertain = (field: FieldChange) =>
    field.withheld !== 'changed' &&
    !(field.before === masked && field.after === masked) &&
    [one, other].every(({ fields }) => fields.some((each) => isSameJson(each, field)));
  const fields = one.fields.filter(isCertain);
  const open = [...new Set([...one.fields, ...other.fields].flatMap((field) => (isCertain(field) ? [] : field.path)))];
  const unchecked = one.unchecked === other.unchecked ? one.unchecked : 'it turns on a value that is not known yet';
  const common = { ...one, fields, unchecked, content: commonContent(one.content, other.content) };
  if (open.length === 0) return common;

  const note = `Known after deployment, so it may or may not change: ${open.join(', ')}.`;
  const forcedBy = [one, other].flatMap((change) => change.forcedBy ?? []);
  const mayReplace =
    forcedBy.length > 0 && forcedBy.every((path) => !fields.some((field) => field.path.startsWith(path)));
  if (!mayReplace) return { ...common, action: one.action === 'unchanged' ? other.action : one.action, note };
  return { id: one.id, action: 'update', fields, note: `${note} A change replaces the object.` };
}

function commonPlan(one: Operation, other: Operation): Operation {
  const others = new Map(other.changes.map((change) => [change.id, change]));
  const changes = one.changes.map((change) => commonChange(change, others.get(change.id) ?? change));
  return {
    ...withChanges(one, changes),
    optionChanges: one.optionChanges?.filter((field) => other.optionChanges?.some((each) => isSameJson(each, field))),
    hooks: one.hooks?.map((hook, at) => ({
      ...hook,
      content: commonContent(hook.content, other.hooks?.[at]?.content),
    })),
    notes: one.notes === other.notes ? one.notes : undefined,
    warnings: one.warnings.filter((warning) => other.warnings.includes(warning)),
  };
}

/** A group's plan leaves out the members that do not change, so both may not have the same. */
const subjectsOf = (outcome: Outcome) =>
  objectPlans(outcome).map(({ resource, changes, hooks = [] }) => [
    resource,
    [...changes, ...hooks].map(({ id }) => id),
  ]);

/** What holds whatever the unknown values are. Undefined if they decide which objects there are. */
export function commonOutcome(one: Outcome, other: Outcome): Outcome | undefined {
  const sorted = (outcome: Outcome) => subjectsOf(outcome).sort();
  if (!isSameJson(sorted(one), sorted(other))) return undefined;
  const others = new Map(objectPlans(other).map((plan) => [plan.resource, plan]));
  return mapObjectPlans(one, (plan) => commonPlan(plan, others.get(plan.resource) ?? plan));
}

/** A chart that was rendered without a secret has the server's own stand-in for it, behind the mask. */
export const withoutSecretStandIns = (outcome: Outcome): Outcome =>
  mapObjectPlans(outcome, (plan) => (plan.approximate ? commonPlan(plan, plan) : plan));
