import { DavitError } from '../../../model/errors.ts';
import { parseObject } from '../../../model/json.ts';
import { statusError } from './answers.ts';
import type { FetchContext } from './context.ts';
import { type Answer, type Download, download, linkedUrl } from './download.ts';
import { ecrLogin, ecrRegistryOf } from './ecr.ts';
import { type Entry, entryFor, isPlainHttp, loginOf, registryEntryFor } from './entries.ts';
import { type Reference, referenceText } from './reference.ts';

type Wanted = Pick<Download, 'what' | 'maxBytes' | 'accept'>;

/** Reads one chart's part of a registry, and logs in when the registry asks. */
export class RegistryClient {
  readonly #reference: Reference;
  readonly #context: FetchContext;
  readonly #entry: Entry | undefined;
  readonly #base: URL;
  #authorization: string | undefined;
  #loggedIn = false;

  constructor(reference: Reference, context: FetchContext) {
    const { host, name } = reference;
    this.#reference = reference;
    this.#context = context;
    this.#entry = registryEntryFor(host, name, context);
    if (!this.#entry && ecrRegistryOf(host)) {
      // Otherwise whoever may plan could pull every chart that the role can.
      const cause = `Davit logs in to ECR with its own role only for a listed registry, and ${referenceText(reference)} is not.`;
      throw new DavitError('AccessDenied', `${cause} Add { url: "oci://${host}" } to the setting chartRepositories.`);
    }
    const scheme = this.#entry && isPlainHttp(this.#entry) ? 'http' : 'https';
    this.#base = new URL(`${scheme}://${host === 'docker.io' ? 'registry-1.docker.io' : host}/v2/${name}/`);
  }

  /** Gets a path below the chart's name, or a link that the registry gave. Undefined for a 404. */
  async get(path: string, wanted: Wanted): Promise<Answer | undefined> {
    const url = linkedUrl(path, this.#base);
    const send = () => {
      const authorization = this.#isOwn(url) ? this.#authorization : undefined;
      return download({ ...wanted, url, authorization, entryOf: this.#entryOf }, this.#context);
    };
    let answer = await send();
    // A challenge from where a redirect led is not the registry's, and must not say where the login goes.
    if (answer.status === 401 && this.#isOwn(answer.url)) {
      this.#authorization = await this.#meet(answer.headers['www-authenticate'] ?? '');
      if (this.#authorization) answer = await send();
    }
    if (answer.status === 200) return answer;
    if (answer.status === 404) return undefined;
    throw statusError(wanted.what, answer, this.#loggedIn && this.#isOwn(answer.url) ? this.#entry : undefined);
  }

  readonly #isOwn = (url: URL) => url.origin === this.#base.origin;

  /** A registry that is not listed cannot lead to what is: a token from there would be handed to that registry. */
  readonly #entryOf = (url: URL) => this.#entry && (this.#isOwn(url) ? this.#entry : entryFor(url, this.#context));

  /** The `Authorization` header that meets a challenge. */
  async #meet(challenge: string): Promise<string | undefined> {
    const login = await registryLogin(this.#reference.host, this.#entry, this.#context);
    this.#loggedIn = login !== undefined;
    const realm = parameterOf(challenge, 'realm');
    if (!/^bearer\s/i.test(challenge) || !realm) return login;

    const url = linkedUrl(realm, this.#base);
    const service = parameterOf(challenge, 'service');
    if (service) url.searchParams.set('service', service);
    url.searchParams.set('scope', `repository:${this.#reference.name}:pull`);
    const what = `A token for ${referenceText(this.#reference)}`;
    const request = { url, what, maxBytes: 2 ** 20, authorization: login, entryOf: this.#entryOf };
    const answer = await download(request, this.#context);
    if (answer.status !== 200) throw statusError(what, answer, login ? this.#entry : undefined);
    const body = parseObject(answer.body.toString());
    const token = body?.token || body?.access_token;
    if (typeof token === 'string' && /^[\x21-\x7e]+$/.test(token)) return `Bearer ${token}`;
    throw new DavitError('InvalidRequest', `${what} cannot be fetched: the answer of ${url.origin} holds none.`);
  }
}

/** The entry's own login, or for a listed ECR registry without a password, the login of Davit's role. */
export function registryLogin(host: string, entry: Entry | undefined, context: FetchContext) {
  const ecr = entry && !entry.password && !isPlainHttp(entry) && ecrRegistryOf(host);
  return ecr ? ecrLogin(ecr, context) : loginOf(entry, context);
}

function parameterOf(challenge: string, name: string): string | undefined {
  const [, quoted, bare] = new RegExp(String.raw`[\s,]${name}=(?:"([^"]*)"|([^\s,]+))`, 'i').exec(challenge) ?? [];
  return quoted ?? bare;
}
