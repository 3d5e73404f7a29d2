import { Stack, Token } from 'aws-cdk-lib';
import type { IHttpApi } from 'aws-cdk-lib/aws-apigatewayv2';
import { Grant, Group, type IGrantable, ManagedPolicy, Role, User } from 'aws-cdk-lib/aws-iam';
import { namePattern, type Route, routes } from '../../shared/model/names.ts';
import { acknowledge } from './grants.ts';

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
  'GET /v1/resources/{name}/declared': 'plan',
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
 * One wildcard stands for a method's routes below a resource if all of them are open, as IAM limits a policy's size.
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

  function grant(pattern: string): Grant {
    // A group's members are named GROUP:CONNECTION:KEY, which a pattern with a star covers already.
    const members = pattern.endsWith('*') ? [] : [`GET/v1/resources/${pattern}:*`, `GET/v1/operations/${pattern}:*`];
    const paths = [...new Set(open.flatMap((route) => pathsFor(shortened(route, open), pattern))), ...members];
    const resourceArns = paths.map((path) =>
      Stack.of(api).formatArn({ service: 'execute-api', resource: api.apiId, resourceName: `$default/${path}` }),
    );
    const size = paths.reduce(
      (sum, path) => sum + arnLength + path.length,
      Token.isUnresolved(pattern) ? 128 * paths.length : 0,
    );
    return Grant.addToPrincipal({
      grantee: policyWithRoom(grantee, `${api.node.addr} ${level} ${pattern}`, size),
      actions: ['execute-api:Invoke'],
      resourceArns,
    });
  }
  return (everything ? ['*'] : [...new Set(patterns)]).map(grant).reduce((all, one) => all.combine(one));
}

/** An ARN up to its path, in the longest partition and Region, with its quotes and comma. */
const arnLength = 84;
const managedPolicyLength = 6144 - 500;
const managedPoliciesPerIdentity = 10;

const policiesOf = new WeakMap<object, { policy: ManagedPolicy; size: number; grants: Set<string> }[]>();

/**
 * The inline policies of a role have room for about eight names, and those of a user for one. So the grants of an
 * identity that the app defines go into managed policies. Any other grantee is given back as it is.
 */
function policyWithRoom(grantee: IGrantable, grant: string, size: number): IGrantable {
  const identity = grantee.grantPrincipal;
  if (!(identity instanceof Role || identity instanceof User || identity instanceof Group)) return grantee;
  const policies = policiesOf.get(identity) ?? [];
  policiesOf.set(identity, policies);
  // CDK drops a statement that its policy already has, so a repeated grant takes no room.
  const repeated = policies.find(({ grants }) => grants.has(grant));
  if (repeated) return repeated.policy;
  let last = policies.at(-1);
  if (!last || last.size + size > managedPolicyLength) {
    if (policies.length === managedPoliciesPerIdentity) {
      throw new Error(
        `${identity.node.path} is granted more names than IAM's ten policies hold. Grant a prefix, such as "shop.*".`,
      );
    }
    last = { policy: new ManagedPolicy(identity, `DavitGrants${policies.length + 1}`), size: 0, grants: new Set() };
    if (identity instanceof Role) last.policy.attachToRole(identity);
    else if (identity instanceof User) last.policy.attachToUser(identity);
    else last.policy.attachToGroup(identity);
    acknowledge(last.policy, 'IAM5', "A grant covers a resource's routes and members, and every name with its prefix.");
    policies.push(last);
  }
  last.size += size;
  last.grants.add(grant);
  return last.policy;
}
