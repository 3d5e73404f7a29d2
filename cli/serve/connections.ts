import { readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { configSchema } from '../../shared/config.ts';
import { type Connections, type Credential, credentialSchema } from '../../shared/model/connection.ts';
import { DavitError, faultsError } from '../../shared/model/errors.ts';
import { tryInput } from '../../shared/model/input/read-input.ts';
import { dataFolder } from '../client/server.ts';
import type { ServeFlags } from '../flags.ts';
import { readMapping } from '../input/parse.ts';
import { unreadable } from '../input/sources.ts';

/** Found now, a missing credential is one message. Found later, it fails every operation. */
function faultOf(credential: Credential, env: NodeJS.ProcessEnv): string | undefined {
  if ('secret' in credential) return '{ secret } needs Secrets Manager. With "davit serve", use { env } or { file }.';
  if ('env' in credential) return env[credential.env] ? undefined : `the variable ${credential.env} is not set.`;
  try {
    return readFileSync(credential.file).length > 0 ? undefined : `${credential.file}: is empty.`;
  } catch (error) {
    return unreadable(credential.file, error).message;
  }
}

async function readConfig(file: string, env: NodeJS.ProcessEnv): Promise<Connections> {
  const config = tryInput(configSchema, await readMapping(file, 'connections: { ... }'));
  if ('faults' in config) throw faultsError(config.faults.map((fault) => `${file}: ${fault}`));
  const connections: Connections = config.value.connections;

  const faults: string[] = [];
  for (const [name, connection] of Object.entries(connections)) {
    for (const [key, setting] of Object.entries(connection)) {
      const credential = credentialSchema.safeParse(setting).data;
      if (!credential) continue;
      const located = 'file' in credential ? { file: resolve(dirname(file), credential.file) } : credential;
      connection[key] = located;
      const fault = faultOf(located, env);
      if (fault) faults.push(`${file}: connections.${name}.${key}: ${fault}`);
    }
  }
  if (faults.length > 0) throw faultsError(faults);
  return connections;
}

/** Only what the flags name: a cluster is never reached because it happens to be the current context. */
export async function connectionsFrom(flags: ServeFlags, env = process.env): Promise<Connections> {
  const { sandbox, kubeconfig, context, config } = flags;
  const refusal = (message: string) => new DavitError('InvalidRequest', message);
  if (context && !kubeconfig) throw refusal('--context needs --kubeconfig.');

  const connections = config ? await readConfig(config, env) : {};
  const file = sandbox ? resolve(dataFolder(flags, env), 'kubeconfig') : kubeconfig && resolve(kubeconfig);
  if (!file) {
    if (Object.keys(connections).length > 0) return connections;
    throw refusal(
      'There is no connection to serve. Pass --sandbox for a throwaway cluster, --kubeconfig FILE for your own, ' +
        'or --config FILE with at least one connection.',
    );
  }

  if (connections.kubernetes) {
    const flag = sandbox ? '--sandbox' : '--kubeconfig';
    throw refusal(`${config}: has a connection called "kubernetes", which is the one that ${flag} makes. Rename it.`);
  }
  const fault = !sandbox && faultOf({ file }, env);
  if (fault) throw refusal(`--kubeconfig: ${fault}`);
  return { ...connections, kubernetes: { provider: 'kubernetes', kubeconfig: { file }, ...(context && { context }) } };
}
