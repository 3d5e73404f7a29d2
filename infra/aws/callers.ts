import { Stack, Token } from 'aws-cdk-lib';
import type { IHttpApi } from 'aws-cdk-lib/aws-apigatewayv2';
import { Grant, type IGrantable } from 'aws-cdk-lib/aws-iam';
import { namePattern, type Route, routes } from '../../shared/model/names.ts';

export type Level = 'plan' | 'apply';

/** The smallest grant that allows each route. `all` marks a route whose response can be about any resource. */
export const openedBy: Record<Route, Level | 'all'> = {
  'GET /v1/connections': 'all',
  'GET /v1/resources': 'all',
  'GET /v1/objects': 'all',
  'GET /v1/types': 'plan',
  'GET /v1/openapi.json': 'plan',
  'GET /v1/resources/{name}': 'plan',
  'HEAD /v1/resources/{name}': 'plan',
  'GET /v1/resources/{name}/operations': 'plan',
  'GET /v1/resources/{name}/revisions': 'plan',
  'GET /v1/resources/{name}/revisions/{revision}': 'plan',
  'GET /v1/resources/{name}/diff': 'plan',
  'GET /v1/prefixes/{prefix}/resources': 'plan',
  'POST /v1/resources/{name}/plan': 'plan',
  'GET /v1/operations/{id}': 'plan',
  'PUT /v1/resources/{name}': 'apply',
  'DELETE /v1/resources/{name}': 'apply',
  'POST /v1/resources/{name}/import': 'apply',
  'POST /v1/resources/{name}/refresh': 'apply',
  'POST /v1/resources/{name}/rollback': 'apply',
  'POST /v1/resources/{name}/suspend': 'apply',
  'POST /v1/resources/{name}/resume': 'apply',
  'POST /v1/operations/{id}/cancel': 'apply',
};

/** Matches an operation's ULID. `*` would match too much: the operations of `shop.db` also start with `shop.`. */
const serial = '?'.repeat(26);

/** IAM's `*` also matches `/`, so `*s` would open `/v1/resources/any/operations`. */
function checkPattern(pattern: string): void {
  if (Token.isUnresolved(pattern) || namePattern.test(pattern.replace(/\*$/, 'x'))) return;
  throw new Error(`${JSON.stringify(pattern)} is neither a resource's name nor the start of one followed by "*".`);
}

/** A grant for the name `shop` opens no listing, as that of the prefix `shop` would show `shop2` too. */
function pathsFor(route: string, pattern: string): string[] {
  if (route.includes('{prefix}') && !pattern.endsWith('*')) return [];
  const parts: Record<string, string> = { name: pattern, prefix: pattern, id: `${pattern}.${serial}`, revision: '*' };
  return [route.replace(' ', '').replace(/\{(\w+)\}/g, (_whole, part: string) => parts[part] ?? '')];
}

const belowName = /^\w+ \/v1\/resources\/\{name\}\//;

/**
 * One wildcard stands for a method's routes below a resource if all of them are open. IAM limits the size of a
 * policy, and with an ARN for each route, a grant for four prefixes would no longer fit.
 */
function shortened(route: Route, open: Route[]): string {
  const [start] = belowName.exec(route) ?? [];
  return start && routes.every((other) => !other.startsWith(start) || open.includes(other)) ? `${start}*` : route;
}

export function grantRoutes(api: IHttpApi, grantee: IGrantable, level: Level, patterns: string[]): Grant {
  patterns.forEach(checkPattern);
  const everything = patterns.length === 0 || patterns.includes('*');
  const opened = { plan: true, apply: level === 'apply', all: everything };
  const open = routes.filter((route) => opened[openedBy[route]]);
  const paths = open
    .map((route) => shortened(route, open))
    .flatMap((route) => (everything ? ['*'] : patterns).flatMap((pattern) => pathsFor(route, pattern)));
  // A group's members are named GROUP:CONNECTION:KEY, which a pattern with a star covers already.
  const names = everything ? [] : patterns.filter((pattern) => !pattern.endsWith('*'));
  const members = names.flatMap((name) => [`GET/v1/resources/${name}:*`, `GET/v1/operations/${name}:*`]);
  const resourceArns = [...new Set([...paths, ...members])].map((path) =>
    Stack.of(api).formatArn({ service: 'execute-api', resource: api.apiId, resourceName: `$default/${path}` }),
  );
  return Grant.addToPrincipal({ grantee, actions: ['execute-api:Invoke'], resourceArns });
}
