import type { ZodType } from 'zod';
import * as z from 'zod';
import { DavitError } from '../model/errors.ts';
import { conform } from '../model/input/conform.ts';
import { isObject, type Json, type JsonObject } from '../model/json.ts';
import type { Options } from '../model/options.ts';

/**
 * Converts attributes from Terraform's state to properties. Empty values are dropped, because Terraform writes one for
 * each unset attribute.
 */
export function propertiesIn(schema: ZodType, attributes: JsonObject): JsonObject {
  const { value } = conform(schema, attributes, []);
  return isObject(value) ? withoutUnset(value) : {};
}

export const isUnset = (value: Json | undefined) =>
  value === undefined || value === '' || (typeof value === 'object' && Object.keys(value ?? {}).length === 0);

/** The maps whose keys a user chooses. In those, an empty string is a real value and is kept. */
const usersMap = /labels?$|annotations$|^engine(Env|Opt)$|^kubeletArgs$/i;

function withoutUnset(block: JsonObject): JsonObject {
  const within = (value: Json): Json =>
    Array.isArray(value) ? value.map(within) : isObject(value) ? withoutUnset(value) : value;
  const entries = Object.entries(block).map(
    ([key, value = null]) => [key, usersMap.test(key) ? value : within(value)] as const,
  );
  // A taint's value is required, even if it is empty.
  return Object.fromEntries(entries.filter(([key, value]) => key === 'value' || !isUnset(value)));
}

export function idIn({ id }: JsonObject): string {
  if (typeof id === 'string' && id !== '') return id;
  throw new DavitError(
    'InvalidRequest',
    'The state has no id for it. Run terraform refresh, and pull the state again.',
  );
}

export const waitProperty = { wait: z.boolean().optional().describe('The same as the option wait.') };

export function waitOption({ wait }: { wait?: boolean }): Options {
  return wait === undefined ? {} : { wait };
}
