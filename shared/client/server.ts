import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { DavitError } from '../model/errors.ts';
import type { ClientSettings, Signing } from './settings.ts';

export interface Server extends Signing {
  url: string;
  /** Without a token, requests are signed with the caller's AWS credentials. */
  token?: string;
}

type DataSetting = Pick<ClientSettings, 'data'>;
/** Spelled out, so that the client's types compile without @types/node. */
type Environment = Record<string, string | undefined>;

export function dataFolder({ data }: DataSetting, env: Environment = process.env): string {
  return data ?? (env.DAVIT_DATA || '.davit');
}

export function serverFile(folder: string): string {
  return join(folder, 'server.json');
}

function checkedUrl(url: unknown, source: string): string {
  if (typeof url !== 'string' || !/^https?:\/\//i.test(url) || !URL.canParse(url)) {
    throw new DavitError('InvalidRequest', `${source}: the URL must look like http://127.0.0.1:7878.`);
  }
  return url.replace(/\/+$/, '');
}

function checked(url: unknown, token: unknown, source: string): Server {
  const base = checkedUrl(url, source);
  if (typeof token !== 'string' || !/^[!-~]+$/.test(token.trim())) {
    throw new DavitError('InvalidCredentials', `${source}: the token is empty or has characters that no token has.`);
  }
  return { url: base, token: token.trim() };
}

function readServerFile(file: string): Partial<Record<keyof Server, unknown>> {
  try {
    return JSON.parse(readFileSync(file, 'utf8')) ?? {};
  } catch (error) {
    const { code = 'it is not JSON' } = error as NodeJS.ErrnoException;
    const cause = code === 'ENOENT' ? `No server is running: there is no ${file}` : `Cannot read ${file}: ${code}`;
    throw new DavitError(
      'NetworkFailure',
      `${cause}. Start one with "davit serve --sandbox", name its folder with --data, or set DAVIT_URL.`,
    );
  }
}

export function locateServer(settings: DataSetting, env: Environment = process.env): Server {
  if (!env.DAVIT_URL) {
    const file = serverFile(dataFolder(settings, env));
    const { url, token } = readServerFile(file);
    return checked(url, token, file);
  }
  if (env.DAVIT_TOKEN) return checked(env.DAVIT_URL, env.DAVIT_TOKEN, 'DAVIT_URL and DAVIT_TOKEN');
  return { url: checkedUrl(env.DAVIT_URL, 'DAVIT_URL') };
}

/** The server that a program names, or else the one that the command would find. */
export function serverOf(settings: ClientSettings): Server {
  const { url, token, data, region, credentials } = settings;
  const source = 'DavitClient';
  // `{ url: undefined }` is an error, so that an unset variable cannot send a program to some other server.
  if ('url' in settings) {
    return token === undefined ? { url: checkedUrl(url, source), region, credentials } : checked(url, token, source);
  }
  if (token !== undefined) throw new DavitError('InvalidRequest', `${source}: a token needs a url.`);
  return { ...locateServer({ data }, data === undefined ? process.env : {}), region, credentials };
}
