// What every function has, whatever it may do.
import { fileURLToPath } from 'node:url';
import { RemovalPolicy } from 'aws-cdk-lib';
import { Role, ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import * as lambda from 'aws-cdk-lib/aws-lambda';
import { LogGroup, type RetentionDays } from 'aws-cdk-lib/aws-logs';
import type { Construct } from 'constructs';
import { acknowledge } from './grants.ts';
import { grantNetworkInterfaces, type Network } from './network.ts';

// This relative path works both from this file and from the bundle in dist/cdk.
const bundles = new URL('../../dist/functions/', import.meta.url);

/** A log group, and a role that may write to it. The default role may write to every log group in the account. */
export function addRole(scope: Construct, retention: RetentionDays): { role: Role; logGroup: LogGroup } {
  const logGroup = new LogGroup(scope, 'Logs', { retention, removalPolicy: RemovalPolicy.DESTROY });
  const role = new Role(scope, 'Role', { assumedBy: new ServicePrincipal('lambda.amazonaws.com') });
  logGroup.grantWrite(role);
  return { role, logGroup };
}

/** The function whose bundle is called `name`. */
export function addFunction(
  scope: Construct,
  name: string,
  network: Network | undefined,
  options: lambda.FunctionOptions & { role: Role },
): lambda.Function {
  if (network) grantNetworkInterfaces(options.role);
  const handler = new lambda.Function(scope, 'Function', {
    description: `Davit ${name}`,
    runtime: lambda.Runtime.NODEJS_24_X,
    code: lambda.Code.fromAsset(fileURLToPath(new URL(name, bundles))),
    handler: 'index.handler',
    // Lambda gives one whole vCPU at this size.
    memorySize: 1769,
    ...network,
    ...options,
  });
  acknowledge(handler, 'L1', 'Node.js 24 is the latest runtime whose end of support is known: April 2028.');
  // CDK waits only for the routes to the internet, and not for the VPC's endpoints.
  if (network) handler.node.defaultChild?.node.addDependency(network.vpc);
  return handler;
}
