import { isDeepStrictEqual } from 'node:util';
import { childOf, isObject, type Json, type JsonObject, parseJson } from '../../../model/json.ts';
import { type Path, valueAt } from './paths.ts';

/**
 * All resources share one field manager, so that an object can move between resources without leaving fields behind.
 */
export const fieldManager = 'davit';

export type FieldSet = { [step: string]: FieldSet };

export type ManagedEntry = {
  manager?: string;
  operation?: string;
  apiVersion?: string;
  subresource?: string;
  time?: string;
  fieldsType?: string;
  fieldsV1?: FieldSet;
};

/** A field as `managedFields` names it. Each step is `f:name`, `k:{key}`, `v:value` or `i:index`. */
export type Field = string[];

export const isOurs = ({ manager, operation, subresource }: ManagedEntry): boolean =>
  manager === fieldManager && operation === 'Apply' && !subresource;

export const isControlPlane = ({ manager = '' }: ManagedEntry): boolean =>
  /^(kube-(apiserver|controller-manager|scheduler)|clusterrole-aggregation-controller)$/.test(manager);

export const keyOf = (field: Field): string => field.join('\n');

export const startsWith = (field: Field, prefix: Field): boolean => prefix.every((step, at) => field[at] === step);

export function fieldsOf(entry: ManagedEntry | undefined): Field[] {
  const fields: Field[] = [];
  const visit = (set: FieldSet, field: Field) => {
    const steps = Object.entries(set);
    if (field.length > 0 && (steps.length === 0 || '.' in set)) fields.push(field);
    for (const [step, below] of steps) if (step !== '.') visit(below, [...field, step]);
  };
  visit(entry?.fieldsV1 ?? {}, []);
  return fields;
}

export function fieldSet(fields: Field[]): FieldSet {
  const root: FieldSet = {};
  const members = fields.map((field) => {
    let set = root;
    for (const step of field) set = set[step] ??= {};
    return set;
  });
  for (const set of members) if (Object.keys(set).length > 0) set['.'] = {};
  return root;
}

/** Where a field is in an object, if it is there. */
export function find(object: JsonObject, field: Field): Path | undefined {
  const path: Path = [];
  let value: Json | undefined = object;
  for (const step of field) {
    const next: string | number = step.startsWith('f:') ? step.slice(2) : indexIn(value, step);
    value = childOf(value, next);
    if (value === undefined || value === null) return undefined;
    path.push(next);
  }
  return path;
}

/** The value of a named field. Unlike `find`, this tells a null from a missing field. */
export function declaredAt(object: JsonObject, field: Field): Json | undefined {
  const [name = ''] = field.slice(-1);
  const parent = name.startsWith('f:') ? find(object, field.slice(0, -1)) : undefined;
  return parent && valueAt(object, [...parent, name.slice(2)]);
}

/** The index of the item that a step names, or -1. */
export function indexIn(list: Json | undefined, step: string): number {
  if (!Array.isArray(list)) return -1;
  const wanted = parseJson(step.slice(2));
  if (step.startsWith('i:')) return Number(wanted);
  if (step.startsWith('v:') || !isObject(wanted)) return list.findIndex((item) => isDeepStrictEqual(item, wanted));
  const keys = Object.entries(wanted);
  const matches = (item: Json, lenient: boolean) =>
    keys.every(([key, value]) => {
      const own = childOf(item, key);
      // A declaration may omit a list key that has a default. The only built-in key with several possible values is a
      // port's `protocol`.
      return own === value || (lenient && own === undefined && (key !== 'protocol' || value === 'TCP'));
    });
  const exact = list.findIndex((item) => matches(item, false));
  return exact >= 0 ? exact : list.findIndex((item) => matches(item, true));
}
