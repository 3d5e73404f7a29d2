import { DavitError } from '../model/errors.ts';
import type { JsonObject } from '../model/json.ts';
import { checkName, splitOperationId } from '../model/names.ts';
import type { Declaring, Removal } from './settings.ts';

export interface Request {
  method: 'GET' | 'PUT' | 'POST' | 'DELETE';
  path: string;
  query?: Record<string, string | boolean | undefined>;
  body?: JsonObject;
}

export function target({ path, query = {} }: Request): string {
  const search = new URLSearchParams();
  for (const [key, value] of Object.entries(query)) if (value) search.set(key, String(value));
  // Spaces are sent as %20, because a signature's verifier may read + as a literal plus.
  return search.size > 0 ? `${path}?${String(search).replaceAll('+', '%20')}` : path;
}

export function resourcePath(name: string): string {
  return `/v1/resources/${checkName(name)}`;
}

export function operationPath(id: string): string {
  if (splitOperationId(id)) return `/v1/operations/${id}`;
  throw new DavitError(
    'InvalidRequest',
    `${JSON.stringify(id.slice(0, 160))} is not an operation's ID. "davit history NAME" lists them.`,
  );
}

export function applyRequest(
  name: string,
  declaration: object | undefined,
  { keepOptions, force }: Declaring,
): Request {
  return { method: 'PUT', path: resourcePath(name), query: { keepOptions, force }, body: declaration as JsonObject };
}

export function importRequest(name: string, objects: object, query: Request['query']): Request {
  return { method: 'POST', path: `${resourcePath(name)}/import`, query, body: objects as JsonObject };
}

export function deleteRequest(name: string, { retain, allowDataLoss, timeout, force }: Removal): Request {
  return { method: 'DELETE', path: resourcePath(name), query: { retain, allowDataLoss, timeout, force } };
}

/** The request that plans an apply or a delete. */
export function planOf({ method, path, query, body }: Request): Request {
  return { method: 'POST', path: `${path}/plan`, query: { delete: method === 'DELETE', ...query }, body };
}
