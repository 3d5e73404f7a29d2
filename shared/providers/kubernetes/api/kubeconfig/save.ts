import { randomUUID } from 'node:crypto';
import { access, constants, open, readFile, realpath, rename, rm, stat, writeFile } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { dump } from 'js-yaml';
import { DavitError } from '../../../../model/errors.ts';
import { decodeText } from '../../../../model/input/text.ts';
import type { JsonObject } from '../../../../model/json.ts';
import { refreshSeconds, type Tokens } from './oidc-issuer.ts';
import { documentOf, nameOf } from './parse.ts';

/** A lock this old was left by a process that died. */
const staleMs = (refreshSeconds + 10) * 1000;

/** Runs `work` while holding `FILE.lock`, which kubectl also takes to write a kubeconfig. */
export async function withLock<T>(file: string, signal: AbortSignal, work: () => Promise<T>): Promise<T> {
  const lock = `${await realpath(file).catch(() => file)}.lock`;
  for (;;) {
    const refusal = await writeFile(lock, '', { flag: 'wx' }).catch(({ code }: NodeJS.ErrnoException) => code);
    if (!refusal) return work().finally(() => rm(lock, { force: true }));
    // In a folder that cannot be written there is no lock to take, and nothing will be saved either.
    if (refusal !== 'EEXIST') return work();
    if (signal.aborted)
      throw new DavitError('ServiceInternalError', `${lock} is held. Remove it if no kubectl is running.`);
    const held = await stat(lock).catch(() => undefined);
    if (held && Date.now() - held.mtimeMs > staleMs) await rm(lock, { force: true }).catch(() => {});
    await sleep(25 + Math.random() * 50);
  }
}

/** Replaces the file in one step, behind any symbolic link, and keeps its mode and owner. */
export async function saveTokens(link: string, userName: string | undefined, tokens: Tokens): Promise<void> {
  const file = await realpath(link);
  // Write access is checked first, because a rename would replace even a read-only file.
  await access(file, constants.W_OK);
  const { mode, uid, gid } = await stat(file);
  const text = withTokens(decodeText(await readFile(file), file), userName, tokens);
  const temporary = `${file}.${randomUUID()}`;
  const handle = await open(temporary, 'wx', 0o600);
  try {
    await handle.writeFile(text);
    await handle.chown(uid, gid);
    await handle.chmod(mode & 0o777);
    await handle.sync();
    await rename(temporary, file);
  } finally {
    await handle.close();
    await rm(temporary, { force: true });
  }
}

/**
 * Replaces the tokens in the text, so that comments and layout stay. If the result would not parse to the same
 * document, the whole file is serialized again.
 */
export function withTokens(text: string, userName: string | undefined, tokens: Tokens): string {
  const document = documentOf(text);
  const configs = (document.users as { user?: { 'auth-provider'?: { config?: Tokens } } }[]).map((entry) => ({
    name: nameOf(entry),
    config: entry?.user?.['auth-provider']?.config,
  }));
  const old = { ...configs.find(({ name }) => name === userName)?.config };
  // Every user with the same refresh token is updated, because the old token stops working for all of them.
  for (const { config } of configs) {
    if (config && config['refresh-token'] === old['refresh-token']) Object.assign(config, tokens);
  }

  let edited = text;
  for (const key of ['id-token', 'refresh-token'] as const) {
    if (old[key]) edited = edited.replaceAll(old[key], () => tokens[key] ?? '');
  }
  if (!('id-token' in old)) {
    const line = /^( +)["']?refresh-token["']?:.*(\r?\n)/gm;
    edited = edited.replace(line, (found, indent, end) => {
      const added = `id-token: ${tokens['id-token']}`;
      return found.includes(tokens['refresh-token'] ?? '') ? `${indent}${added}${end}${found}` : found;
    });
  }
  if (readsAs(edited, document)) return edited;
  return text.trimStart().startsWith('{')
    ? `${JSON.stringify(document, null, 2)}\n`
    : dump(document, { lineWidth: -1 });
}

function readsAs(text: string, document: JsonObject): boolean {
  try {
    return isDeepStrictEqual(documentOf(text), document);
  } catch {
    return false;
  }
}
