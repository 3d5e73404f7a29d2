import { Stack, Token } from 'aws-cdk-lib';
import type { CfnFunction, IFunction } from 'aws-cdk-lib/aws-lambda';
import { configSchema } from '../../shared/config.ts';
import { credentialsOf, type Settings } from '../../shared/model/connection.ts';
import { problemsError } from '../../shared/model/errors.ts';
import { conform } from '../../shared/model/input/conform.ts';
import { isObject } from '../../shared/model/json.ts';
import { checkValue } from './constructs/check.ts';
import { Substitutions } from './constructs/substitutions.ts';

const mayBeSecretId = (id: string) => Token.isUnresolved(id) || /^(arn:\S{1,2044}|[\w/+=.@!-]{1,512})$/.test(id);

/** Checks settings that may hold CDK tokens, and rewrites their keys in the schema's own spelling. */
export function readSettings(given: object): Settings {
  checkValue(configSchema, new Substitutions().extract(given, 'settings'));
  const settings: Settings = { connections: {}, ...(conform(configSchema, given, []).value as Partial<Settings>) };
  const credentials = [
    ...Object.entries(settings.connections).map(
      ([name, each]) => [`connections.${name}`, credentialsOf(each)] as const,
    ),
    ...Object.entries(settings.secrets ?? {}).map(([id, each]) => [`secrets.${id}`, [each]] as const),
    ...Object.entries(settings.chartRepositories ?? {}).map(
      ([name, each]) => [`chartRepositories.${name}`, credentialsOf(each)] as const,
    ),
  ];
  const problems = credentials
    .filter(([, sources]) => sources.some((source) => !('secret' in source)))
    .map(([path]) => `${path}: { env } and { file } work only with davit serve. Use { secret } on AWS.`);
  for (const [path, sources] of credentials) {
    const invalid = sources.find((source) => 'secret' in source && !mayBeSecretId(source.secret));
    if (invalid) problems.push(`${path}: secret must be an ARN, or a name of letters, digits and /_+=.@-`);
  }
  if (problems.length > 0) throw problemsError(problems);
  return settings;
}

const environmentBytes = 4096;
/** About the length of an ARN that ends in a generated name. */
const unknownBytes = 110;

/** Lambda measures the variables as one JSON object, in which each quote and backslash of a value is escaped. */
export function bytesOf(value: unknown): number {
  if (!isObject(value)) return Buffer.byteLength(JSON.stringify(String(value))) - 2;
  const join = value['Fn::Join'] as [string, unknown[]] | undefined;
  if (Array.isArray(join?.[1])) return join[1].reduce((sum: number, part) => sum + bytesOf(part), 0);
  return String(value.Ref).startsWith('AWS::') ? 16 : unknownBytes;
}

/** Checks the size of each function's environment at synthesis. Lambda would refuse it only during the deployment. */
export function environmentProblems(functions: IFunction[]): string[] {
  const sizes = functions.map((each) => {
    const { variables } = Stack.of(each).resolve((each.node.defaultChild as CfnFunction).environment);
    return Object.entries(variables).reduce((sum, [name, value]) => sum + name.length + bytesOf(value) + 6, 1);
  });
  const size = Math.max(...sizes);
  if (size <= environmentBytes) return [];
  return [
    `With these connections, secrets and chartRepositories, a function's environment takes about ${size} bytes, and Lambda allows ${environmentBytes}. Declare the connections with addConnection, move any caCerts into a secret, or shorten the lists.`,
  ];
}
