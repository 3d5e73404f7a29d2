import { isObject, type Json } from '../../../model/json.ts';
import type { Rancher } from '../api/rancher.ts';
import type { Field } from './field.ts';
import type { Driver } from './table.ts';
import { wireValue } from './values.ts';

/** A driver's field as one server has it. */
export interface ServedField {
  key: string;
  wire: string;
  field: Field;
  /** False if the server's version of the driver lacks the field, and would drop it silently. */
  exists: boolean;
  returned: boolean;
  serverDefault: Json;
  /** The value to send when the field is not declared. */
  fallback: Json;
}

/**
 * The driver's fields as this server has them. Its schema takes precedence over our table, because defaults and
 * password fields vary with the driver's version.
 */
export async function servedFields(rancher: Rancher, { name, fields }: Driver): Promise<ServedField[]> {
  const schema = await rancher.fieldsOf(`${name}config`);
  return Object.entries(fields).flatMap(([key, field]) => {
    if (field.wire === null) return [];
    const wire = field.wire ?? key;
    const entry = schema?.[wire];
    const stated = isObject(entry) ? entry : undefined;
    const returned = stated ? stated.type !== 'password' : field.secret !== 'password';
    const serverDefault = wireValue(field, stated ? stated.default : field.serverDefault);
    const fallback = field.preset ?? serverDefault;
    return { key, wire, field, exists: !schema || stated !== undefined, returned, serverDefault, fallback };
  });
}
