import { DavitError } from '../../../model/errors.ts';
import type { JsonObject } from '../../../model/json.ts';
import { acceptAggregated, plainDocuments } from './aggregated-discovery.ts';
import type { Client } from './client.ts';
import { refusal } from './status.ts';

/** A kind as one API version serves it. */
export interface Served {
  apiVersion: string;
  kind: string;
  plural: string;
  shortNames?: string[];
  namespaced: boolean;
  listable: boolean;
  /** The kind has a status subresource, so a controller is expected to report on its objects. */
  hasStatus?: boolean;
}

interface Group {
  name: string;
  versions: { groupVersion: string }[];
  preferredVersion?: { groupVersion: string };
}

interface ApiResource {
  name: string;
  kind: string;
  namespaced: boolean;
  verbs?: string[];
  shortNames?: string[];
}

/** A whole API is unavailable: an aggregated API whose server is down, or a CRD that serves no version. */
export class ApiDownError extends DavitError {}

export function pathOf({ apiVersion, plural }: Served, namespace = '', name = ''): string {
  const segments = [...(namespace ? ['namespaces', namespace] : []), plural, ...(name ? [name] : [])];
  return `${rootOf(apiVersion)}/${segments.map(encodeURIComponent).join('/')}`;
}

function rootOf(apiVersion: string): string {
  return `/${apiVersion.includes('/') ? 'apis' : 'api'}/${apiVersion.split('/').map(encodeURIComponent).join('/')}`;
}

/** The groups whose preferred version is v1 in every supported Kubernetes version. */
export const stableGroups = new Set([
  '',
  'admissionregistration.k8s.io',
  'apiextensions.k8s.io',
  'apps',
  'batch',
  'networking.k8s.io',
  'policy',
  'rbac.authorization.k8s.io',
  'storage.k8s.io',
]);

const v1Of = (group: string) => (group ? `${group}/v1` : 'v1');

/**
 * Discovers only the API groups in use, so that an unavailable group does not block the others. What it finds is cached
 * for one invocation. A missing kind is looked up again each time, since its CRD may just have been created.
 */
export class Discovery {
  readonly #client: Client;
  readonly #documents = new Map<string, Promise<JsonObject | undefined>>();

  constructor(client: Client) {
    this.#client = client;
  }

  /** The kind in exactly this version. */
  async exact(apiVersion: string, kind: string): Promise<Served | undefined> {
    const found = (await this.kindsIn(apiVersion)).find((served) => served.kind === kind);
    if (!found) this.#documents.delete(rootOf(apiVersion));
    return found;
  }

  /** The kind in the preferred version, or else in any other. */
  async any(group: string, kind: string): Promise<Served | undefined> {
    const failures: unknown[] = [];
    for await (const apiVersion of this.#versionsToTry(group)) {
      const found = await this.exact(apiVersion, kind).catch((error) => void failures.push(error));
      if (found) return found;
    }
    this.#documents.delete(`/apis/${group}`);
    if (failures.length > 0) throw failures[0];
    return undefined;
  }

  /** Starts the requests that `any` will need first for these groups. A failure is left for `any` to meet. */
  prefetch(groups: Iterable<string>): void {
    for (const group of groups) {
      if (stableGroups.has(group)) this.#read(rootOf(v1Of(group))).catch(() => {});
    }
  }

  async kindsIn(apiVersion: string): Promise<Served[]> {
    const document = await this.#read(rootOf(apiVersion));
    if (!document && apiVersion === 'v1') {
      throw new DavitError('NetworkFailure', "The server has no Kubernetes API. Check the kubeconfig's URL.");
    }
    const resources = (document?.resources ?? []) as unknown as ApiResource[];
    return resources
      .filter(({ name }) => !name.includes('/'))
      .map(({ name, kind, namespaced, verbs, shortNames }) => ({
        apiVersion,
        kind,
        plural: name,
        shortNames,
        namespaced,
        listable: verbs?.includes('list') === true && verbs.includes('delete'),
        hasStatus: resources.some((other) => other.name === `${name}/status`),
      }));
  }

  /** Every group's name. Where the server allows, the same request also tells what each group serves. */
  async groups(): Promise<string[]> {
    return ['', ...(((await this.#read('/apis'))?.groups ?? []) as unknown as Group[]).map(({ name }) => name)];
  }

  /** The API versions of a group, with the preferred version first. */
  async versionsOf(group: string): Promise<string[]> {
    if (group === '') return ['v1'];
    const found = (await this.#read(`/apis/${group}`)) as Group | undefined;
    // A gateway whose cluster is gone answers 404 to everything, so a 404 counts only if the core API is there.
    if (!found) await this.kindsIn('v1');
    const versions = [found?.preferredVersion ?? [], found?.versions ?? []].flat();
    return [...new Set(versions.map(({ groupVersion }) => groupVersion))];
  }

  forget(): void {
    this.#documents.clear();
  }

  /** A stable group is asked for its other versions only if v1 lacks the kind. */
  async *#versionsToTry(group: string): AsyncGenerator<string> {
    const known = stableGroups.has(group) ? v1Of(group) : undefined;
    if (known) yield known;
    yield* (await this.versionsOf(group)).filter((apiVersion) => apiVersion !== known);
  }

  #read(path: string): Promise<JsonObject | undefined> {
    const reading =
      this.#documents.get(path) ??
      this.#fetch(path).catch((error) => {
        this.#documents.delete(path);
        throw error;
      });
    this.#documents.set(path, reading);
    return reading;
  }

  async #fetch(path: string): Promise<JsonObject | undefined> {
    const answer = await this.#client.send({
      method: 'GET',
      path,
      accept: path === '/apis' ? acceptAggregated : undefined,
    });
    if (answer.ok && answer.body.kind === 'APIGroupDiscoveryList') {
      const documents = new Map(plainDocuments(answer.body));
      for (const [other, document] of documents) {
        if (!this.#documents.has(other)) this.#documents.set(other, Promise.resolve(document));
      }
      return documents.get(path);
    }
    if (answer.ok) return answer.body;
    if (answer.status === 404) return undefined;
    if (answer.status < 500) throw refusal(`Discovery of ${path}`, answer);
    const cause = `The API ${path} is unavailable (${answer.status}), so the state of its objects is unknown.`;
    throw new ApiDownError('ServiceInternalError', `${cause} See kubectl get apiservices.`);
  }
}
