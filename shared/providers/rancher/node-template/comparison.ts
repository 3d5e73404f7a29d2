import { isDeepStrictEqual } from 'node:util';
import { isWithin, type Json, type JsonObject } from '../../../model/json.ts';
import { type FieldChange, masked } from '../../../model/operation.ts';
import type { Field } from '../drivers/field.ts';
import { declaredValue, isEmpty } from '../drivers/values.ts';
import type { Properties } from './schema.ts';

export interface Body {
  properties: Properties;
  /** The ignored fields, as JSON pointers into the properties. */
  ignored: string[];
}

/** The result of comparing a declaration with a live template, or with none for a create. */
export interface Comparison {
  /** What to POST or PUT. A PUT merges, so it spells out every value, empty ones too. */
  request: JsonObject;
  changes: FieldChange[];
}

export const isIgnored = ({ ignored }: Body, path: string): boolean =>
  ignored.some((pointer) => isWithin(path, pointer));

/** The change from one of Rancher's values to another, as a plan may show it. */
export function changeOf(path: string, field: Field, before: Json | undefined, after: Json): FieldChange[] {
  if (isDeepStrictEqual(before, after)) return [];
  const shown = (value: Json | undefined) => {
    if (value === undefined || (field.kind !== 'flag' && isEmpty(value))) return undefined;
    return field.secret ? masked : declaredValue(field, value);
  };
  return [{ path, before: shown(before), after: shown(after) }];
}
