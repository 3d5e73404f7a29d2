import { DavitError } from '../../../model/errors.ts';
import type { JsonObject } from '../../../model/json.ts';
import type { Access } from '../../../model/provider.ts';
import {
  forAnyItem,
  type SensitivePath,
  type SensitiveRule,
  sensitivePaths,
} from '../../../model/sensitive-fields/rules.ts';
import type { Target } from '../../../model/target.ts';
import type { ManagedEntry } from '../fields/managed-fields.ts';
import { existenceOf, Unreadable } from '../machine-configs/existence.ts';
import { isMachineConfig } from '../machine-configs/kind.ts';
import type { KubeObject } from '../manifest/objects.ts';
import { formatId, type Identity } from '../object-id.ts';
import type { Client } from './client.ts';
import { Definitions } from './definitions.ts';
import { Discovery, pathOf, type Served } from './discovery.ts';
import { refusal, statusOf } from './status.ts';

/** An object as the server gives it. */
export type LiveObject = KubeObject & {
  metadata: {
    uid: string;
    resourceVersion: string;
    generation?: number;
    deletionTimestamp?: string;
    finalizers?: string[];
    labels?: Record<string, string>;
    annotations?: Record<string, string>;
    ownerReferences?: { uid: string; apiVersion: string; kind: string; name: string }[];
    managedFields?: ManagedEntry[];
  };
};

/** How much of an object to read. `metadata` is much cheaper than `whole`. */
export type Form = 'whole' | 'metadata';

export interface ListOptions {
  /** Empty for all namespaces. */
  namespace?: string;
  form?: Form;
  /** Such as `labelSelector`. */
  query?: Record<string, string>;
}

/** The `Accept` header for a form. */
export const accepting = (form: Form, as = 'PartialObjectMetadata'): string | undefined =>
  form === 'metadata' ? `application/json;as=${as};g=meta.k8s.io;v=v1,application/json` : undefined;

/** One invocation's view of a cluster. */
export class Cluster {
  readonly client: Client;
  readonly discovery: Discovery;
  readonly warn: Access['warn'];
  readonly location: Pick<Target, 'address' | 'authority'>;
  /** The namespaces that a dry run found missing. They are remembered because the server delays each such answer. */
  readonly missingNamespaces = new Set<string>();
  /** The rules of the option `sensitive`, as they hold for live objects. */
  readonly sensitive: SensitiveRule[];
  /** The same rules as they were given, whose indexes count the items of the declaration. */
  readonly declaredSensitive: SensitiveRule[];
  readonly #definitions = new Definitions(this);

  constructor(client: Client, warn: Access['warn'], location: Cluster['location'], sensitive: SensitiveRule[] = []) {
    this.sensitive = forAnyItem(sensitive);
    this.declaredSensitive = sensitive;
    this.location = location;
    this.client = client;
    this.discovery = new Discovery(client);
    this.warn = warn;
  }

  sensitivePaths(identity: Identity): SensitivePath[] {
    return sensitivePaths(identity, this.sensitive);
  }

  /**
   * Finds the API resource for an object. Returns undefined only if the cluster certainly serves no such kind in that
   * scope.
   */
  async locate({ group, kind, namespace }: Omit<Identity, 'name'>): Promise<Served | undefined> {
    const served = (await this.discovery.any(group, kind)) ?? (await this.#definitions.undiscovered(group, kind));
    return served?.namespaced === (namespace !== '') ? served : undefined;
  }

  /** The object in any served version, or undefined if it is proven absent. */
  async get(identity: Identity, form: Form = 'whole', version?: Served): Promise<LiveObject | undefined> {
    const served = version ?? (await this.locate(identity));
    if (!served) return undefined;
    const path = pathOf(served, identity.namespace, identity.name);
    const answer = await this.client.send({ method: 'GET', path, accept: accepting(form) });
    if (answer.ok) return { ...answer.body, apiVersion: served.apiVersion, kind: served.kind } as LiveObject;
    if (answer.status === 403 && isMachineConfig(identity)) {
      const existence = await existenceOf(this.client, served, identity);
      if (existence === 'absent') return undefined;
      throw new Unreadable(refusal(formatId(identity), answer), existence);
    }
    if (answer.status !== 404) throw refusal(formatId(identity), answer);
    if (statusOf(answer).details?.name) return undefined;

    // A 404 that names no object means that the path is unknown: either the kind or only this version has been removed.
    this.discovery.forget();
    if (!(await this.locate(identity))) return undefined;
    throw new DavitError('ServiceInternalError', `${formatId(identity)}: ${served.apiVersion} is not served just now.`);
  }

  async list(served: Served, options: ListOptions = {}): Promise<LiveObject[]> {
    const objects: LiveObject[] = [];
    let next: string | undefined;
    do {
      const page = await this.page(served, {
        ...options,
        query: { ...options.query, ...(next && { continue: next }) },
      });
      objects.push(...page.objects);
      next = page.next;
    } while (next);
    return objects;
  }

  async page(
    served: Served,
    { namespace, form = 'whole', query }: ListOptions,
  ): Promise<{ objects: LiveObject[]; next?: string }> {
    const { apiVersion, kind, plural } = served;
    const answer = await this.client.send({
      method: 'GET',
      path: pathOf(served, namespace),
      query: { limit: '500', ...query },
      accept: accepting(form, 'PartialObjectMetadataList'),
    });
    if (!answer.ok) throw refusal(`Listing ${plural}`, answer);
    const { items, metadata } = answer.body as { items?: JsonObject[]; metadata?: { continue?: string } };
    const objects = (items ?? []).map((item) => ({ ...item, apiVersion, kind }) as LiveObject);
    return { objects, next: metadata?.continue || undefined };
  }
}
