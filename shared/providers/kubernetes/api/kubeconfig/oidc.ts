import { LRUCache } from 'lru-cache';
import { parseObject } from '../../../../model/json.ts';
import type { Access } from '../../../../model/provider.ts';
import { type Kubeconfig, type Login, loadKubeconfig } from './load.ts';
import { configOf, refreshTokens, type Tokens } from './oidc-issuer.ts';
import { saveTokens, withLock } from './save.ts';

/** A token is refreshed this long before it expires, as in client-go. */
const earlyMs = 10_000;

/** Refreshed tokens that could not be written to the kubeconfig, keyed by the stale settings that it still has. */
const unsaved = new LRUCache<string, { tokens: Tokens; reason: string }>({ max: 50 });
/**
 * The refresh under way for each connection. Refreshes run one at a time, because a refresh token may work only once.
 */
const turns = new Map<string, Promise<unknown>>();

const bearer = (tokens: Tokens): Login => ({ authorization: `Bearer ${tokens['id-token']}` });

function storedIn(kubeconfig: Kubeconfig): Tokens {
  const config = configOf(kubeconfig);
  return { 'id-token': config['id-token'], 'refresh-token': config['refresh-token'] };
}

const keyOf = (kubeconfig: Kubeconfig) => JSON.stringify(configOf(kubeconfig));
const latestOf = (kubeconfig: Kubeconfig) => unsaved.get(keyOf(kubeconfig))?.tokens ?? storedIn(kubeconfig);

function isUsable(tokens: Tokens, refused?: Login): boolean {
  const token = tokens['id-token'];
  if (!token) return false;
  // Without a refresh token, the ID token is sent even if it looks expired, and the server decides.
  if (!tokens['refresh-token']) return true;
  const claims = parseObject(Buffer.from(token.split('.')[1] ?? '', 'base64url').toString());
  return Number(claims?.exp) * 1000 - earlyMs > Date.now() && bearer(tokens).authorization !== refused?.authorization;
}

/** The ID token of `auth-provider: oidc`, refreshed if it is about to expire or has been refused. */
export async function oidcLogin(kubeconfig: Kubeconfig, access: Access, refused?: Login): Promise<Login> {
  const { name, source } = kubeconfig.settings;
  let tokens = latestOf(kubeconfig);
  if (!isUsable(tokens, refused)) {
    const refresh = () => refreshUnlessDone(kubeconfig, access, refused);
    // The file lock also keeps out the other functions, which run in workers of their own.
    const locked = 'file' in source ? () => withLock(source.file, access.signal, refresh) : refresh;
    const turn = (turns.get(name) ?? Promise.resolve()).then(locked, locked);
    turns.set(name, turn);
    tokens = await turn;
  }
  const reason = unsaved.get(keyOf(kubeconfig))?.reason;
  if (reason) {
    const risk = 'If the issuer rotates refresh tokens, the one in the kubeconfig no longer works.';
    const advice = 'Use a kubeconfig in a file that Davit can write, or another kind of credential.';
    access.warn(`The new OIDC tokens of connection ${name} are kept only in memory, as ${reason}. ${risk} ${advice}`);
  }
  return bearer(tokens);
}

async function refreshUnlessDone({ settings }: Kubeconfig, access: Access, refused?: Login): Promise<Tokens> {
  // The kubeconfig is read again, because another request or kubectl may have refreshed the tokens while we waited.
  const kubeconfig = loadKubeconfig(await access.credential(settings.source), settings);
  const latest = latestOf(kubeconfig);
  if (isUsable(latest, refused)) return latest;

  const tokens = await refreshTokens(kubeconfig, latest['refresh-token']);
  const { source } = settings;
  const reason =
    'file' in source
      ? await saveTokens(source.file, kubeconfig.userName, tokens).then(
          () => undefined,
          ({ code }: NodeJS.ErrnoException) => `${source.file} cannot be written (${code})`,
        )
      : `its kubeconfig is in a ${'env' in source ? 'variable' : 'secret'}`;
  if (reason) unsaved.set(keyOf(kubeconfig), { tokens, reason });
  else unsaved.delete(keyOf(kubeconfig));
  return tokens;
}
