import { Stack } from 'aws-cdk-lib';
import type { Policy, Role } from 'aws-cdk-lib/aws-iam';
import type { IConstruct } from 'constructs';
import { isObject } from '../../shared/model/json.ts';
import { connectionsOf } from './constructs/dependencies.ts';
import { bytesOf } from './settings.ts';

const inlineBytes = 10_240;

/** A policy's size without white space, with an estimate for each value that only the deployment gives. */
function sizeOf(value: unknown): number {
  if (Array.isArray(value)) return value.reduce((sum: number, item) => sum + sizeOf(item) + 1, 1);
  const isPlain = isObject(value) && !Object.keys(value).some((key) => key === 'Ref' || key.startsWith('Fn::'));
  return isPlain ? sizeOf(Object.entries(value).flat()) : bytesOf(value) + 2;
}

/** CDK keeps a role's default policy within IAM's limit, but does not count the policies that connections attach. */
export function inlinePolicyProblems(davit: IConstruct, roles: Role[]): string[] {
  const sizeAt = (scope: IConstruct, id: string) => {
    const policy = scope.node.tryFindChild(id) as Policy | undefined;
    return policy ? sizeOf(Stack.of(policy).resolve(policy.document)) : 0;
  };
  const added = [...connectionsOf(davit).values()].reduce((sum, connection) => sum + sizeAt(connection, 'Policy'), 0);
  const size = added + Math.max(...roles.map((role) => sizeAt(role, 'DefaultPolicy')));
  if (added === 0 || size <= inlineBytes) return [];
  const cause = `With these connections, a step role's inline policies take about ${size} characters, and IAM allows ${inlineBytes}.`;
  return [`${cause} Each eks and roleArn in the settings of a connection adds to them. Use addEksCluster for some.`];
}
