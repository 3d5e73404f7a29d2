import { DavitError } from '../../../../model/errors.ts';
import { childOf } from '../../../../model/json.ts';
import type { DefinedKind } from '../crds.ts';
import type { ClusterReader } from './cluster-reader.ts';
import { rootOf } from './paths.ts';
import { found, type Reply } from './reply.ts';

export type ApiResource = { name: string; kind: string; namespaced: boolean; verbs: string[] };
type ApiVersion = { groupVersion: string; version: string };
type ApiGroup = { name: string; versions: ApiVersion[]; preferredVersion: ApiVersion };

const apiServices = '/apis/apiregistration.k8s.io/v1/apiservices';
const verbs = ['create', 'delete', 'deletecollection', 'get', 'list', 'patch', 'update', 'watch'];

/** The cluster's discovery, as it will be once the chart's `crds/` are installed. */
export class Discovery {
  /** The chart's kinds that were shown although the cluster does not serve them. */
  readonly added = new Set<DefinedKind>();
  readonly #cluster: ClusterReader;
  readonly #kinds: () => DefinedKind[];

  constructor(cluster: ClusterReader, kinds: () => DefinedKind[]) {
    this.#cluster = cluster;
    this.#kinds = kinds;
  }

  /** Does what helm's first requests will need, while helm is still starting. A failure shows when helm asks. */
  prepare(): void {
    for (const path of ['/version', '/api', '/apis']) this.#cluster.get(path).catch(() => {});
    setImmediate(this.#kinds);
  }

  async groups(): Promise<Reply> {
    const reply = await this.#cluster.get('/apis');
    if (reply.status !== 200) return reply;
    const groups = structuredClone(reply.body.groups ?? []) as ApiGroup[];
    for (const { group: name, version } of this.#kinds()) {
      const entry = { groupVersion: `${name}/${version}`, version };
      const group = groups.find((each) => each.name === name);
      if (!group) groups.push({ name, versions: [entry], preferredVersion: entry });
      else if (!group.versions.some((each) => each.version === version)) group.versions.push(entry);
    }
    return found({ ...reply.body, groups });
  }

  async resources(group: string, version: string): Promise<Reply> {
    const reply = await this.#cluster.get(rootOf(group, version));
    if (reply.status >= 500) await this.#checkIsAggregated(group, version, reply.status);
    const defined = this.#kinds().filter((each) => each.group === group && each.version === version);
    if (defined.length === 0 || ![200, 404].includes(reply.status)) return reply;

    const served = (reply.body.resources ?? []) as ApiResource[];
    const missing = defined.filter(({ plural }) => !served.some(({ name }) => name === plural));
    for (const kind of missing) this.added.add(kind);
    // Two subcharts may define the same kind, and a resource that is listed twice is ambiguous.
    const added = new Map(
      missing.map(({ plural: name, kind, namespaced }) => [name, { name, kind, namespaced, verbs }]),
    );
    const resources = [...served, ...added.values()];
    return found({ apiVersion: 'v1', kind: 'APIResourceList', groupVersion: `${group}/${version}`, resources });
  }

  /**
   * Helm renders as if a group that fails to answer did not exist, so the objects that depend on it would be pruned.
   * Only an aggregated API may be down for long, and its own chart must then be able to repair it.
   */
  async #checkIsAggregated(group: string, version: string, status: number): Promise<void> {
    const { status: read, body } = await this.#cluster.get(`${apiServices}/${version}.${group}`);
    if (read === 403 || childOf(body.spec, 'service')) return;
    const api = rootOf(group, version);
    throw new DavitError('ServiceInternalError', `The cluster answered ${status} for ${api} during the render.`);
  }

  /** Undefined for a subresource, and for words such as `watch` and `proxy` in the place of a resource. */
  async resource(group: string, version: string, plural: string): Promise<ApiResource | undefined> {
    const { body } = await this.resources(group, version);
    return ((body.resources ?? []) as ApiResource[]).find(({ name }) => name === plural);
  }
}
