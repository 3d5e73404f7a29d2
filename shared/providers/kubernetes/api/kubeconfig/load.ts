import { readFile } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { LRUCache } from 'lru-cache';
import type { Credential } from '../../../../model/connection.ts';
import { DavitError } from '../../../../model/errors.ts';
import { type Context, parseKubeconfig } from './parse.ts';

/** What a connection says about its kubeconfig. */
export interface KubeconfigSettings {
  /** The connection's name. */
  name: string;
  source: Credential;
  context?: string;
  proxyFromEnvironment?: boolean;
}

/**
 * The credential from a token, a password or a plugin. It is used along with any client certificate in the kubeconfig.
 */
export interface Login {
  /** The value of the Authorization header. */
  authorization?: string;
  certificate?: { cert: string; key: string };
}

export interface Kubeconfig extends Context {
  settings: KubeconfigSettings;
}

/**
 * Parsed kubeconfigs are cached across invocations, because a plugin's token is cached with the parsed object as its
 * key.
 */
const loaded = new LRUCache<string, Kubeconfig>({ max: 50 });

const about = ({ name }: KubeconfigSettings, cause: string) => `The kubeconfig of connection ${name} ${cause}`;

export const unusable = (settings: KubeconfigSettings, cause: string): DavitError =>
  new DavitError('InvalidCredentials', about(settings, cause));

/** A path in a kubeconfig is relative to the kubeconfig's own file. */
export const pathIn = ({ settings: { source } }: Kubeconfig, path: string): string =>
  resolve('file' in source ? dirname(source.file) : '.', path);

export function loadKubeconfig(text: string, settings: KubeconfigSettings): Kubeconfig {
  const key = JSON.stringify([settings, text]);
  const kubeconfig = loaded.get(key) ?? load(text, settings);
  loaded.set(key, kubeconfig);
  return kubeconfig;
}

function load(text: string, settings: KubeconfigSettings): Kubeconfig {
  const context = parseKubeconfig(text, settings.context);
  if ('problem' in context) throw unusable(settings, context.problem);
  const { exec, 'auth-provider': provider } = context.user;
  if ('secret' in settings.source && (exec || (provider && provider.name !== 'oidc'))) {
    throw unusable(
      settings,
      'uses a plugin, which runs only with davit serve. Give it a token or a client certificate.',
    );
  }
  return { ...context, settings, warnings: context.warnings.map((warning) => about(settings, warning)) };
}

/** The PEM text of a setting that is given either as a file or, with `-data` after its name, in base64. */
export async function pemOf(
  kubeconfig: Kubeconfig,
  entry: Record<string, unknown>,
  key: string,
): Promise<string | undefined> {
  const [file, data] = [entry[key], entry[`${key}-data`]];
  if (!file && !data) return undefined;
  const pem = file ? await fileNamedBy(kubeconfig, key, String(file)) : Buffer.from(String(data), 'base64').toString();
  if (pem.includes('-----BEGIN ') && pem.includes('-----END ')) return pem;
  throw unusable(
    kubeconfig.settings,
    `has a ${key}${file ? '' : '-data'} that is not PEM, or is cut short. Copy it again.`,
  );
}

export function fileNamedBy(kubeconfig: Kubeconfig, key: string, path: string): Promise<string> {
  const file = pathIn(kubeconfig, path);
  return readFile(file, 'utf8').catch(({ code }: NodeJS.ErrnoException) => {
    // The path is shown only if it looks like a path, because a user may have pasted a token or a key in its place.
    const shown = /^[^\n]{1,200}$/.test(path) && !/[\w+=-]{32}/.test(path) ? `, ${file},` : '';
    throw unusable(kubeconfig.settings, `has a ${key}${shown} that cannot be read (${code}). Check the path.`);
  });
}
