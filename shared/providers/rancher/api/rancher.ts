import { DavitError } from '../../../model/errors.ts';
import { isObject, type JsonObject } from '../../../model/json.ts';
import type { Access } from '../../../model/provider.ts';
import type { Answer, JsonApi, Method } from '../../http/json-api.ts';
import { refusal } from './refusal.ts';

const mostPages = 200;

/** The path of an object. Rancher needs the colon in an ID unescaped. */
export const pathOf = (collection: string, id: string): string =>
  `/${collection}/${encodeURIComponent(id).replaceAll('%3A', ':')}`;

/**
 * One Rancher server's v3 API, for one invocation. Paths are built here and links in responses are never followed,
 * because a link could send the token elsewhere.
 */
export class Rancher {
  readonly access: Access;
  readonly address: string;
  readonly #api: JsonApi;
  readonly #schemas = new Map<string, JsonObject>();

  constructor(api: JsonApi, access: Access, address: string) {
    this.address = address;
    this.#api = api;
    this.access = access;
  }

  send(method: Method, path: string, body?: JsonObject): Promise<Answer> {
    return this.#api.send(method, path, body);
  }

  /** Lists all pages. The filter is applied here too, because Rancher ignores a filter that it does not know. */
  async list(collection: string, filter: Record<string, string> = {}): Promise<JsonObject[]> {
    const items = new Map<unknown, JsonObject>();
    const query = new URLSearchParams(filter);
    for (let page = 0; page < mostPages; page++) {
      const answer = await this.send('GET', `/${collection}${query.size > 0 ? '?' : ''}${query}`);
      if (answer.status === 404) await this.requireTemplates();
      if (!answer.ok) throw refusal(this.access, `list ${collection}`, answer);
      const { data, pagination } = answer.body;
      if (!Array.isArray(data)) break;
      for (const item of data.filter(isObject)) items.set(item.id, item);

      const next = isObject(pagination) && pagination.next;
      if (!next) {
        return [...items.values()].filter((item) => Object.entries(filter).every(([key, is]) => item[key] === is));
      }
      query.set('marker', new URLSearchParams(String(next).split('?')[1]).get('marker') ?? '');
    }
    throw this.unexpectedAnswer(`a whole list of ${collection}`);
  }

  /** The fields that the server states for a type, or undefined if it has no such type. */
  async fieldsOf(type: string): Promise<JsonObject | undefined> {
    if (this.#schemas.has(type)) return this.#schemas.get(type);
    const answer = await this.send('GET', pathOf('schemas', type));
    if (answer.status === 404) return undefined;
    if (!answer.ok) throw refusal(this.access, `read the schema ${type}`, answer);
    const fields = answer.body.resourceFields;
    if (!isObject(fields)) throw this.unexpectedAnswer(`the schema ${type}`);
    this.#schemas.set(type, fields);
    return fields;
  }

  /** Throws if the server has no node templates at all. A 404 proves that a template is gone only after this check. */
  async requireTemplates(): Promise<void> {
    if (await this.fieldsOf('nodeTemplate')) return;
    const {
      status,
      body: { value },
    } = await this.send('GET', '/settings/server-version');
    if (status === 404) throw this.unexpectedAnswer("Rancher's API");
    const [version, major, minor] = /^v?(\d+)\.(\d+)[.\d]*/.exec(String(value)) ?? [];
    const server = `Rancher${version ? ` ${version}` : ''} (connection ${this.access.connection})`;
    if (Number(major) === 2 && Number(minor) < 12) {
      throw new DavitError('AccessDenied', `${server} hides node templates from this token. Give its user the right.`);
    }
    const advice =
      'Declare a machine config instead, as docs/guides/machine-configs.md in the manual shows. Or use Rancher 2.11 or older, or forget the resource with delete --retain.';
    throw new DavitError('InvalidRequest', `${server} has no node templates: Rancher 2.12 removed them. ${advice}`);
  }

  unexpectedAnswer(wanted: string): DavitError {
    const cause = `Rancher (connection ${this.access.connection}) answered with something other than ${wanted}.`;
    return new DavitError('NetworkFailure', `${cause} Check its URL, and any proxy in front of it.`);
  }
}
