import { isObject, type Json, type JsonObject } from '../../../../model/json.ts';
import { valueAt } from '../../fields/paths.ts';

// A custom resource's status can hold anything, so whatever has the wrong form reads as missing.

type Source = Json | undefined;

export function textAt(source: Source, ...path: string[]): string | undefined {
  const value = valueAt(source, path);
  return typeof value === 'string' && value !== '' ? value : undefined;
}

/** Some controllers write a generation as a string. */
export function numberAt(source: Source, ...path: string[]): number | undefined {
  const value = valueAt(source, path);
  if (typeof value === 'string' && /^-?\d{1,15}$/.test(value)) return Number(value);
  return typeof value === 'number' ? value : undefined;
}

export function objectsAt(source: Source, ...path: string[]): JsonObject[] {
  const value = valueAt(source, path);
  return Array.isArray(value) ? value.filter(isObject) : [];
}

/** The server leaves out a count that is zero. */
export const countOf = (object: JsonObject, name: string): number => numberAt(object, 'status', name) ?? 0;

/** The latest condition of each type. Some controllers keep a history in the list. */
export function conditionsIn(status: Source): JsonObject[] {
  const timeOf = (condition: Source) => Date.parse(textAt(condition, 'lastTransitionTime') ?? '');
  const latest = new Map<Source, JsonObject>();
  for (const condition of objectsAt(status, 'conditions')) {
    const isEarlier = timeOf(condition) < timeOf(latest.get(condition.type));
    if (!isEarlier) latest.set(condition.type, condition);
  }
  return [...latest.values()];
}

export function conditionOf(object: JsonObject, type: string): JsonObject | undefined {
  return conditionsIn(object.status).find((condition) => condition.type === type);
}

/** Some controllers write a condition's status as a boolean. */
export function statusText(condition: JsonObject | undefined): string | undefined {
  return typeof condition?.status === 'boolean' ? String(condition.status) : textAt(condition, 'status');
}

export function holds(condition: JsonObject | undefined): boolean {
  return statusText(condition)?.toLowerCase() === 'true';
}

export const isOlder = (object: JsonObject, observed: number | undefined): boolean =>
  observed !== undefined && observed < (numberAt(object, 'metadata', 'generation') ?? observed);

/** Whether a condition, or else the whole status, says that it is about an earlier generation. */
export function isOutdated(object: JsonObject, condition?: JsonObject): boolean {
  const observed = numberAt(condition, 'observedGeneration') ?? numberAt(object, 'status', 'observedGeneration');
  return isOlder(object, observed);
}

/**
 * Whether the controller has yet to see this generation. Only for kinds whose controller always sets
 * `observedGeneration`.
 */
export function isUnobserved(object: JsonObject): boolean {
  return numberAt(object, 'status', 'observedGeneration') === undefined || isOutdated(object);
}
