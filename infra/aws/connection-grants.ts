import { ArnFormat, Stack, Token, Tokenization } from 'aws-cdk-lib';
import { PolicyStatement, type Role } from 'aws-cdk-lib/aws-iam';
import { type Connection, type Credential, credentialsOf, type Secrets } from '../../shared/model/connection.ts';
import type { Eks } from '../../shared/providers/kubernetes/connection.ts';

/** Secrets Manager ends an ARN with six random characters. */
const suffix = '-??????';

function secretArns(stack: Stack, secret: string): string[] {
  // An ARN does not show whether it already has its suffix, so both forms are granted.
  if (secret.startsWith('arn:')) return [secret, `${secret}${suffix}`];
  const isOneToken = Token.isUnresolved(secret) && Tokenization.reverseString(secret).length === 1;
  // A lone token is taken for an ARN, unless it uses Fn::Select, by which CDK cuts a secret's name out of its ARN.
  if (isOneToken && !JSON.stringify(stack.resolve(secret)).includes('"Fn::Select"')) return [secret];
  const resourceName = `${secret}${suffix}`;
  const arnFormat = ArnFormat.COLON_RESOURCE_NAME;
  return [stack.formatArn({ service: 'secretsmanager', resource: 'secret', resourceName, arnFormat })];
}

function allow(role: Role, action: string, resources: string[]): void {
  if (resources.length > 0) role.addToPolicy(new PolicyStatement({ actions: [action], resources }));
}

export function grantRead(role: Role, sources: Credential[]): void {
  const arns = sources.flatMap((source) => ('secret' in source ? secretArns(Stack.of(role), source.secret) : []));
  allow(role, 'secretsmanager:GetSecretValue', arns);
}

export function grantSecrets(role: Role, secrets: Secrets): void {
  grantRead(role, Object.values(secrets));
}

export function grantConnection(role: Role, connection: Connection): void {
  grantRead(role, credentialsOf(connection));
  if (!connection.eks) return;
  const { clusterName: resourceName, region, roleArn } = connection.eks as Eks;
  const cluster = Stack.of(role).formatArn({ service: 'eks', region, resource: 'cluster', resourceName });
  if (roleArn) allow(role, 'sts:AssumeRole', [roleArn]);
  else allow(role, 'eks:DescribeCluster', [cluster]);
}
