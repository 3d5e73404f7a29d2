import { childOf, isObject, type JsonObject } from '../../../../model/json.ts';
import { formatId } from '../../../kubernetes/object-id.ts';
import type { ClusterReader } from './cluster-reader.ts';
import type { Discovery } from './discovery.ts';
import { type ApiPath, formatPath } from './paths.ts';
import { found, notFound, type Reply } from './reply.ts';

/** Answers a chart's `lookup`, and records what it was shown and what was kept from it. */
export class Lookups {
  readonly secretValues = new Set<string>();
  readonly hidden = new Set<string>();
  /** The status with which the cluster refused a lookup. Any but 404 fails the render. */
  refusedWith: number | undefined;
  readonly #cluster: ClusterReader;
  readonly #discovery: Discovery;
  readonly #visible: Set<string> | undefined;

  constructor(cluster: ClusterReader, discovery: Discovery, visible: string[] | undefined) {
    this.#cluster = cluster;
    this.#discovery = discovery;
    this.#visible = visible && new Set(visible);
  }

  async answer(path: ApiPath): Promise<Reply> {
    const { group, version, namespace, plural = '', name } = path;
    const resource = await this.#discovery.resource(group, version, plural);
    if (!resource || (namespace && !resource.namespaced)) return notFound;
    const { kind } = resource;
    const list = (items: JsonObject[]) =>
      found({ apiVersion: group ? `${group}/${version}` : version, kind: `${kind}List`, metadata: {}, items });
    // The cluster is not asked for a kind that it does not serve yet, because it may answer 403 instead of 404.
    const isAdded = [...this.#discovery.added].some(
      (added) => added.group === group && added.version === version && added.plural === plural,
    );
    if (isAdded) return name ? notFound : list([]);

    const reply = await this.#cluster.get(formatPath(path));
    if (reply.status === 404) return notFound;
    if (reply.status !== 200) {
      this.refusedWith = reply.status;
      return reply;
    }
    if (name) return this.#show(group, kind, reply.body) ? reply : notFound;
    const items = Array.isArray(reply.body.items) ? reply.body.items.filter(isObject) : [];
    const shown = items.filter((item) => this.#show(group, kind, item));
    return this.#visible ? list(shown) : reply;
  }

  /** Whether the chart may see the object. */
  #show(group: string, kind: string, { metadata, data }: JsonObject): boolean {
    const [namespace = '', name = ''] = ['namespace', 'name'].map((key) => String(childOf(metadata, key) ?? ''));
    const id = formatId({ group, kind, namespace, name });
    const isSecret = group === '' && kind === 'Secret';
    if (this.#visible && (isSecret || !this.#visible.has(id))) {
      this.hidden.add(id);
      return false;
    }
    if (isSecret && isObject(data)) {
      for (const value of Object.values(data)) this.secretValues.add(Buffer.from(String(value), 'base64').toString());
    }
    return true;
  }
}
