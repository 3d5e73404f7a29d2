import { readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { configSchema } from '../../shared/config.ts';
import { type Credential, credentialSchema, type Settings } from '../../shared/model/connection.ts';
import { DavitError, problemsError } from '../../shared/model/errors.ts';
import { tryInput } from '../../shared/model/input/read-input.ts';
import type { ServeFlags } from '../flags.ts';
import { readMapping } from '../input/parse.ts';
import { unreadable } from '../input/sources.ts';
import { sandboxFolders } from './sandbox-folders.ts';

/** Checks a credential at start-up, so that a missing one is reported once and does not fail every operation. */
function problemOf(credential: Credential, env: NodeJS.ProcessEnv): string | undefined {
  if ('secret' in credential) return '{ secret } needs Secrets Manager. With "davit serve", use { env } or { file }.';
  if ('env' in credential) return env[credential.env] ? undefined : `the variable ${credential.env} is not set.`;
  try {
    return readFileSync(credential.file).length > 0 ? undefined : `${credential.file}: is empty.`;
  } catch (error) {
    return unreadable(credential.file, error).message;
  }
}

const eksProblem =
  'works only on AWS. With "davit serve", use a kubeconfig with an exec plugin, as "aws eks update-kubeconfig" writes.';

async function readConfig(file: string, env: NodeJS.ProcessEnv): Promise<Settings> {
  const config = tryInput(configSchema, await readMapping(file, 'connections: { ... }'));
  if ('problems' in config) throw problemsError(config.problems.map((problem) => `${file}: ${problem}`));
  const { connections, secrets = {}, chartRepositories = {} }: Settings = config.value;

  const problems: string[] = [];
  const locate = (path: string, credential: Credential) => {
    if ('file' in credential) credential.file = resolve(dirname(file), credential.file);
    const problem = problemOf(credential, env);
    if (problem) problems.push(`${file}: ${path}: ${problem}`);
    return credential;
  };
  for (const [name, connection] of Object.entries(connections)) {
    if (connection.eks) problems.push(`${file}: connections.${name}.eks: ${eksProblem}`);
    for (const [key, setting] of Object.entries(connection)) {
      const credential = credentialSchema.safeParse(setting).data;
      if (credential) connection[key] = locate(`connections.${name}.${key}`, credential);
    }
  }
  for (const [id, entry] of Object.entries(secrets)) locate(`secrets.${id}`, entry);
  for (const [name, { password, caCerts }] of Object.entries(chartRepositories)) {
    if (password) locate(`chartRepositories.${name}.password`, password);
    if (typeof caCerts === 'object') locate(`chartRepositories.${name}.caCerts`, caCerts);
  }
  if (problems.length > 0) throw problemsError(problems);
  return config.value;
}

/** The settings that the flags name. kubectl's current context is never used unasked, as it may be production. */
export async function settingsFrom(flags: ServeFlags, env = process.env): Promise<Settings> {
  const { sandbox, clusters, kubeconfig, context, proxyFromEnvironment, config } = flags;
  const refusal = (message: string) => new DavitError('InvalidRequest', message);
  if (clusters && !sandbox) throw refusal('--clusters needs --sandbox.');
  if (context && !kubeconfig) throw refusal('--context needs --kubeconfig.');
  if (proxyFromEnvironment && !kubeconfig) {
    throw refusal(
      '--proxy-from-environment needs --kubeconfig. In --config, set proxyFromEnvironment on a connection.',
    );
  }

  const settings: Settings = config ? await readConfig(config, env) : { connections: {} };
  const { connections } = settings;
  const files = new Map([...sandboxFolders(flags, env)].map(([name, folder]) => [name, join(folder, 'kubeconfig')]));
  if (kubeconfig) files.set('kubernetes', resolve(kubeconfig));
  if (files.size === 0 && Object.keys(connections).length === 0) {
    throw refusal(
      'There is no connection to serve. Pass --sandbox for a throwaway cluster, --kubeconfig FILE for your own, ' +
        'or --config FILE with at least one connection.',
    );
  }

  const taken = [...files.keys()].find((name) => Object.hasOwn(connections, name));
  if (taken) {
    const flag = clusters ? '--clusters' : sandbox ? '--sandbox' : '--kubeconfig';
    throw refusal(`${config}: has a connection called "${taken}", which is the one that ${flag} makes. Rename it.`);
  }
  const problem = kubeconfig && problemOf({ file: resolve(kubeconfig) }, env);
  if (problem) throw refusal(`--kubeconfig: ${problem}`);
  const connectionTo = (file: string) => ({
    provider: 'kubernetes',
    kubeconfig: { file },
    // Whoever starts a server with a flag has the kubeconfig, and can read every object anyway.
    showForeignValues: true,
    ...(context && { context }),
    ...(proxyFromEnvironment && { proxyFromEnvironment }),
  });
  const flagged = Object.fromEntries([...files].map(([name, file]) => [name, connectionTo(file)]));
  return { ...settings, connections: { ...connections, ...flagged } };
}
