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

const allow = (action: string, resources: string[]): PolicyStatement[] =>
  resources.length > 0 ? [new PolicyStatement({ actions: [action], resources })] : [];

/** What it takes to read these credentials. */
export function readStatements(stack: Stack, sources: Credential[]): PolicyStatement[] {
  const secrets = sources.flatMap((source) => ('secret' in source ? source : []));
  return [
    ...allow(
      'secretsmanager:GetSecretValue',
      secrets.flatMap(({ secret, roleArn }) => (roleArn ? [] : secretArns(stack, secret))),
    ),
    ...allow(
      'sts:AssumeRole',
      secrets.flatMap(({ roleArn }) => roleArn ?? []),
    ),
  ];
}

export function eksStatements(stack: Stack, connection: Connection): PolicyStatement[] {
  if (!connection.eks) return [];
  const { clusterName: resourceName, region, roleArn } = connection.eks as Eks;
  if (roleArn) return allow('sts:AssumeRole', [roleArn]);
  return allow('eks:DescribeCluster', [stack.formatArn({ service: 'eks', region, resource: 'cluster', resourceName })]);
}

export function grantRead(role: Role, sources: Credential[]): void {
  for (const statement of readStatements(Stack.of(role), sources)) role.addToPolicy(statement);
}

export function grantSecrets(role: Role, secrets: Secrets): void {
  grantRead(role, Object.values(secrets));
}

/** For a connection in the props of `Davit`. */
export function grantConnection(role: Role, connection: Connection): void {
  grantRead(role, credentialsOf(connection));
  for (const statement of eksStatements(Stack.of(role), connection)) role.addToPolicy(statement);
}
