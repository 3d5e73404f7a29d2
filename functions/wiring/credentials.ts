import { readFile, stat } from 'node:fs/promises';
import { LRUCache } from 'lru-cache';
import type { SecretValue, SecretVersion, Vault } from '../../shared/engine/services.ts';
import type { Credential } from '../../shared/model/connection.ts';
import { awsOutage, awsRefusal, DavitError, hasCode } from '../../shared/model/errors.ts';
import { decodeText } from '../../shared/model/input/text.ts';
import { clientSettings } from './services.ts';

type Secret = Extract<Credential, { secret: string }>;

async function credentialsOf(roleArn: string) {
  const { AssumeRoleCommand, STSClient } = await import('@aws-sdk/client-sts');
  const client = new STSClient(clientSettings);
  const { Credentials: given } = await client
    .send(new AssumeRoleCommand({ RoleArn: roleArn, RoleSessionName: 'davit', DurationSeconds: 900 }))
    .catch((error) => {
      const refusal = awsRefusal(error);
      throw refusal ? new DavitError('AccessDenied', `STS gave ${refusal} for ${roleArn}.`) : awsOutage('STS', error);
    })
    .finally(() => client.destroy());
  const {
    AccessKeyId: accessKeyId = '',
    SecretAccessKey: secretAccessKey = '',
    SessionToken: sessionToken,
  } = given ?? {};
  return { accessKeyId, secretAccessKey, sessionToken };
}

async function fromSecretsManager(
  { secret: id, roleArn }: Secret,
  { stage, version }: SecretVersion,
): Promise<SecretValue> {
  const { GetSecretValueCommand, SecretsManagerClient } = await import('@aws-sdk/client-secrets-manager');
  // A secret that is named by ARN must be read in the ARN's region.
  const region = id.split(':')[3];
  const client = new SecretsManagerClient({
    ...clientSettings,
    region,
    credentials: roleArn ? await credentialsOf(roleArn) : undefined,
  });
  const { SecretString, SecretBinary, ARN } = await client
    .send(new GetSecretValueCommand({ SecretId: id, VersionStage: stage, VersionId: version }))
    .catch((error) => {
      const refusal = awsRefusal(error);
      if (!refusal) throw awsOutage('Secrets Manager', error);
      const code = /AccessDenied|Decryption/.test(refusal) ? 'AccessDenied' : 'NotFound';
      throw new DavitError(
        code,
        `Secrets Manager gave ${refusal} for ${id}${stage || version ? ' at that version' : ''}.`,
      );
    })
    .finally(() => client.destroy());
  return { text: SecretString ?? decodeText(SecretBinary ?? new Uint8Array(), `The secret ${id}`), arn: ARN ?? id };
}

async function read(source: Credential, which: SecretVersion, advice: string): Promise<SecretValue> {
  try {
    if ('secret' in source) return await fromSecretsManager(source, which);
    if (which.version || (which.stage ?? 'AWSCURRENT') !== 'AWSCURRENT') {
      throw new DavitError(
        'InvalidRequest',
        'A variable or a file has only its current value. Leave out the stage and the version.',
      );
    }
    return { text: 'env' in source ? fromVariable(source.env) : await fromFile(source.file) };
  } catch (error) {
    throw hasCode(error, 'NotFound', 'AccessDenied') ? new DavitError(error.code, `${error.message} ${advice}`) : error;
  }
}

function fromVariable(name: string): string {
  const value = process.env[name];
  if (!value) throw new DavitError('NotFound', `The variable ${name} is not set.`);
  return value;
}

async function fromFile(file: string): Promise<string> {
  const bytes = await readFile(file).catch(({ code }: NodeJS.ErrnoException) => {
    throw new DavitError('NotFound', `${file} cannot be read (${code}).`);
  });
  return decodeText(bytes, file);
}

export const vault: Vault = {
  read: (source, which) => read(source, which, 'Check its entry under secrets, and that Davit may read it.'),
  async isSameFile(...files) {
    const [a, b] = await Promise.all(files.map((file) => stat(file, { bigint: true }).catch(() => undefined)));
    return a !== undefined && a.dev === b?.dev && a.ino === b.ino;
  },
};

async function readCredential(source: Credential): Promise<string> {
  try {
    return (await read(source, {}, 'Check the connection.')).text;
  } catch (error) {
    throw hasCode(error, 'NotFound', 'AccessDenied') ? new DavitError('InvalidCredentials', error.message) : error;
  }
}

/**
 * Secrets are cached for 15 seconds, so that the steps of one operation share a read and a rotation still takes effect
 * soon.
 */
const kept = new LRUCache<string, string>({
  max: 100,
  ttl: 15_000,
  fetchMethod: (source) => readCredential(JSON.parse(source)),
});

/** A connection's credential. */
export const credential = (source: Credential): Promise<string> =>
  'secret' in source ? kept.forceFetch(JSON.stringify(source)) : readCredential(source);
