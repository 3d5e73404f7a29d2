import { DavitError } from './errors.ts';

export const namePattern = /^[A-Za-z0-9._-]{1,128}$/;
export const nameRule = '1 to 128 letters, digits, ".", "_" or "-"';

/** A name that a user chose, or that of a group's member: GROUP:CONNECTION:KEY. */
export const anyNamePattern = /^(?=.{1,128}$)[A-Za-z0-9._-]+(?::[A-Za-z0-9._-]+:[A-Za-z0-9_-]+)?$/;

/** The start of any name. */
export const prefixPattern = /^[A-Za-z0-9._-][A-Za-z0-9._:-]{0,127}$/;

export const memberName = (group: string, connection: string, key: string): string => `${group}:${connection}:${key}`;

/** Undefined for a resource that is no member. */
export function splitMemberName(name: string): { group: string; connection: string; key: string } | undefined {
  const [group, connection, key] = name.split(':');
  return group && connection && key ? { group, connection, key } : undefined;
}

export function checkName(name: string): string {
  // URL parsers resolve "." and ".." as path segments, so no request could reach such a resource.
  if (anyNamePattern.test(name) && name !== '.' && name !== '..') return name;
  throw new DavitError(
    'InvalidRequest',
    `${JSON.stringify(name.slice(0, 140))} is not a resource name: use ${nameRule}.`,
  );
}

export const checkPrefix = (prefix: string): string =>
  prefix.includes(':') && prefixPattern.test(prefix) ? prefix : checkName(prefix);

/** An operation's ID is its resource's name, a dot and a ULID. */
export function splitOperationId(id: string): { resource: string; serial: string } | undefined {
  const [, resource, serial] = /^([A-Za-z0-9._:-]{1,128})\.([0-9A-Z]{26})$/.exec(id) ?? [];
  return resource && serial ? { resource, serial } : undefined;
}

export const unprintable = 'holds a line break or another unprintable character';

export const isPrintable = (text: string): boolean => !/[\p{Cc}\p{Cs}]/u.test(text);

/** Every route of the HTTP API, as API Gateway's route keys. */
export const routes = [
  'GET /v1/resources',
  'GET /v1/resources/{name}',
  'HEAD /v1/resources/{name}',
  'PUT /v1/resources/{name}',
  'DELETE /v1/resources/{name}',
  'POST /v1/resources/{name}/plan',
  'POST /v1/resources/{name}/import',
  'POST /v1/resources/{name}/refresh',
  'POST /v1/resources/{name}/rollback',
  'POST /v1/resources/{name}/suspend',
  'POST /v1/resources/{name}/resume',
  'GET /v1/resources/{name}/operations',
  'GET /v1/resources/{name}/revisions',
  'GET /v1/resources/{name}/revisions/{revision}',
  'GET /v1/resources/{name}/diff',
  'GET /v1/resources/{name}/declared',
  'GET /v1/prefixes/{prefix}/resources',
  'GET /v1/connections',
  'GET /v1/objects',
  'GET /v1/operations/{id}',
  'POST /v1/operations/{id}/cancel',
  'GET /v1/types',
  'GET /v1/openapi.json',
] as const;

export type Route = (typeof routes)[number];
