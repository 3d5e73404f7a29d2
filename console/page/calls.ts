// The page's requests to the console's server.
import type { ErrorCode, Failure } from '../../shared/model/errors.ts';
import { parseJson } from '../../shared/model/json.ts';
import { type Calls, keyElement, keyHeader } from '../protocol.ts';

/** The API's error, or one of the console's own two. */
export class CallError extends Error {
  readonly code: ErrorCode | 'SignedOut' | 'ConsoleStopped';

  constructor(code: CallError['code'], message = '') {
    super(message);
    this.code = code;
  }
}

/** Keeps the key for every tab, and takes the token out of the address bar. */
export function finishSignIn(): void {
  const key = document.querySelector<HTMLMetaElement>(`meta[name="${keyElement}"]`)?.content;
  if (key) localStorage.setItem(keyElement, key);
  if (location.pathname === '/sign-in') history.replaceState(null, '', '/');
}

export async function call<Name extends keyof Calls>(
  name: Name,
  input: Calls[Name][0],
  signal?: AbortSignal,
): Promise<Calls[Name][1]> {
  const headers = { 'content-type': 'application/json', [keyHeader]: localStorage.getItem(keyElement) ?? '' };
  const { status, text } = await fetch(`/calls/${name}`, {
    method: 'POST',
    headers,
    body: JSON.stringify(input),
    signal,
  })
    .then(async (response) => ({ status: response.status, text: await response.text() }))
    .catch(() => Promise.reject(new CallError('ConsoleStopped')));
  if (status === 401) throw new CallError('SignedOut');
  // Response.json() would round Kubernetes' 64-bit integers.
  const answer: unknown = parseJson(text);
  if (status === 200) return answer as Calls[Name][1];
  const { code, message } = answer as Failure;
  throw new CallError(code, message);
}
