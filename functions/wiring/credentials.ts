import { readFile } from 'node:fs/promises';
import { LRUCache } from 'lru-cache';
import type { Credential } from '../../shared/model/connection.ts';
import { DavitError } from '../../shared/model/errors.ts';
import { decodeText } from '../../shared/model/input/text.ts';
import { clientSettings } from './aws-clients.ts';

const missing = (cause: string) => new DavitError('InvalidCredentials', `${cause} Check the connection.`);

/** Kept briefly, so that the steps of one operation share a read and a rotation still shows soon. */
const secrets = new LRUCache<string, string>({ max: 100, ttl: 15_000, fetchMethod: (id) => secretValue(id) });

async function secretValue(id: string): Promise<string> {
  const { GetSecretValueCommand, SecretsManagerClient } = await import('@aws-sdk/client-secrets-manager');
  const client = new SecretsManagerClient(clientSettings);
  try {
    const { SecretString, SecretBinary } = await client.send(new GetSecretValueCommand({ SecretId: id }));
    return SecretString ?? decodeText(SecretBinary ?? new Uint8Array(), `The secret ${id}`);
  } catch (error) {
    const { name, $fault } = error as { name: string; $fault?: string };
    if ($fault === 'client' && name !== 'ThrottlingException') throw missing(`The secret ${id} gave ${name}.`);
    throw error;
  } finally {
    client.destroy();
  }
}

export async function credential(source: Credential): Promise<string> {
  if ('secret' in source) return secrets.forceFetch(source.secret);
  if ('env' in source) {
    const value = process.env[source.env];
    if (!value) throw missing(`The variable ${source.env} is not set.`);
    return value;
  }
  const bytes = await readFile(source.file).catch(({ code }: NodeJS.ErrnoException) => {
    throw missing(`${source.file} cannot be read (${code}).`);
  });
  return decodeText(bytes, source.file);
}
