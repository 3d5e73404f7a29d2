import { DavitError } from '../model/errors.ts';
import type { JsonObject } from '../model/json.ts';
import { checkName, prefixPattern, splitOperationId } from '../model/names.ts';
import type { Approving, Declaring, Filters, Previewing, Removal, Rollback, Writing } from './settings.ts';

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

function checkOperationId(id: string): string {
  if (splitOperationId(id)) return id;
  throw new DavitError(
    'InvalidRequest',
    `${JSON.stringify(id.slice(0, 160))} is not an operation's ID. "davit history NAME" lists them.`,
  );
}

export function operationPath(id: string): string {
  return `/v1/operations/${checkOperationId(id)}`;
}

/** An empty `plan` is refused here: a query leaves empty values out, and the write would go ahead unreviewed. */
function writing({ force, ignoreSuspension, message, plan }: Writing & Approving): Request['query'] {
  return { force, ignoreSuspension, message, plan: plan === undefined ? undefined : checkOperationId(plan) };
}

export function applyRequest(name: string, declaration: object | undefined, how: Declaring & Approving): Request {
  const query = { keepOptions: how.keepOptions, onlyDeletions: how.onlyDeletions, ...writing(how) };
  return { method: 'PUT', path: resourcePath(name), query, body: declaration as JsonObject };
}

export function importRequest(name: string, objects: object, how: Writing, dryRun = false): Request {
  const query = { ...writing(how), dryRun };
  return { method: 'POST', path: `${resourcePath(name)}/import`, query, body: objects as JsonObject };
}

export function deleteRequest(name: string, how: Removal & Approving): Request {
  const { retain, allowDataLoss, deleteAdopted, skipHooks, timeout, drain, drainConnection } = how;
  const query = { retain, allowDataLoss, deleteAdopted, skipHooks, timeout, drain, drainConnection, ...writing(how) };
  return { method: 'DELETE', path: resourcePath(name), query };
}

export function rollbackRequest(name: string, how: Rollback, route: 'rollback' | 'plan'): Request {
  const { to, options } = how;
  const query = { rollback: route === 'plan', to: to?.toString(), ...writing(how) };
  return {
    method: 'POST',
    path: `${resourcePath(name)}/${route}`,
    query,
    body: options && { options: options as JsonObject },
  };
}

/** The request that plans an apply or a delete. */
export function planOf(
  { method, path, query, body }: Request,
  { stack, provisional, alsoDeleted }: Previewing = {},
): Request {
  const preview = { stack, provisional, alsoDeleted: alsoDeleted?.join(',') };
  return { method: 'POST', path: `${path}/plan`, query: { delete: method === 'DELETE', ...query, ...preview }, body };
}

/** IAM sees a path and no query, so a prefix goes into the path wherever a path can hold it. */
export function listRequest({ prefix = '', health, drifted, connection }: Filters): Request {
  const query = { health, drifted, connection, limit: '1000' };
  return prefixPattern.test(prefix) && !/^\.\.?$/.test(prefix)
    ? { method: 'GET', path: `/v1/prefixes/${prefix}/resources`, query }
    : { method: 'GET', path: '/v1/resources', query: { ...query, prefix } };
}
