import { isObject, type Json } from '../../../model/json.ts';
import type { Field } from './field.ts';

/** Rancher trims every string, and has absent, null and empty for the same thing. */
export const textOf = (value: Json | undefined): string => String(value ?? '').trim();

const listOf = (value: Json | undefined): string[] => (Array.isArray(value) ? value.map(textOf) : []);

export function mapOf(value: Json | undefined): Record<string, string> {
  return Object.fromEntries(Object.entries(isObject(value) ? value : {}).map(([key, item]) => [key, textOf(item)]));
}

export const isEmpty = (value: Json | undefined): boolean =>
  !value || (typeof value === 'object' && Object.keys(value).length === 0);

/** A declared or a live value, in the one form in which it is sent and compared. */
export function wireValue({ kind, zeroIsUnset }: Field, value: Json | undefined): Json {
  if (kind === 'flag') return value === true;
  if (kind === 'text') return zeroIsUnset && value === 0 ? '' : textOf(value);
  if (kind === 'commas' && typeof value === 'string') return listOf(value.split(',')).filter(Boolean);
  if (kind !== 'pairs') return listOf(value);
  return (isObject(value) ? Object.entries(mapOf(value)).map((pair) => pair.join('=')) : listOf(value)).sort();
}

/** The reverse of `wireValue`: a value from Rancher, as a declaration writes it. */
export function declaredValue({ kind }: Field, value: Json): Json {
  if (kind === 'commas') return listOf(value).join(',');
  if (kind !== 'pairs') return value;
  return Object.fromEntries(listOf(value).map((pair) => [pair.replace(/=.*/s, ''), pair.replace(/^[^=]*=?/, '')]));
}
