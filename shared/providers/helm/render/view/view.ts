import type { DefinedKind } from '../crds.ts';
import type { RenderRequest } from '../request.ts';
import type { ClusterReader } from './cluster-reader.ts';
import { Discovery } from './discovery.ts';
import { Lookups } from './lookups.ts';
import { parsePath } from './paths.ts';
import { releaseRecords } from './records.ts';
import { found, notFound, type Reply } from './reply.ts';

export const sensitivePath = (index: number) => `/sensitive/${index}`;

/** The cluster as one run of helm sees it: its version, its discovery, and objects to read. */
export class View {
  readonly discovery: Discovery;
  readonly lookups: Lookups;
  /** The folders of the charts whose marker has been rendered. */
  readonly rendered = new Set<string>();
  readonly #request: RenderRequest;
  readonly #cluster: ClusterReader;
  readonly #markers: Map<string, string>;
  readonly #sensitive: Map<string, string>;

  constructor(
    request: RenderRequest,
    cluster: ClusterReader,
    kinds: () => DefinedKind[],
    markers: Map<string, string>,
  ) {
    this.#request = request;
    this.#cluster = cluster;
    this.#markers = markers;
    this.#sensitive = new Map(request.setSensitive.map(({ value }, index) => [sensitivePath(index), value]));
    this.discovery = new Discovery(cluster, kinds);
    this.lookups = new Lookups(cluster, this.discovery, request.visible);
  }

  /** Whether every template has been rendered. */
  get finished(): boolean {
    return this.rendered.has('');
  }

  /** Answers a GET. No query is passed on to the cluster, so nothing can be watched. */
  async answer({ pathname, searchParams }: URL): Promise<Reply | Reply<string>> {
    const sensitive = this.#sensitive.get(pathname);
    if (sensitive !== undefined) {
      this.#sensitive.delete(pathname);
      return { status: 200, body: sensitive };
    }
    if (pathname === '/version' || pathname === '/api') return this.#cluster.get(pathname);
    if (pathname === '/apis') return this.discovery.groups();

    const path = parsePath(pathname);
    if (!path || searchParams.has('watch')) return notFound;
    if (!path.plural) return this.discovery.resources(path.group, path.version);
    // A chart's `lookup` cannot send a selector, so this is helm's own request.
    if (path.plural === 'secrets' && searchParams.has('labelSelector')) return found(releaseRecords(this.#request));

    const marked = this.#markers.get(path.name ?? '');
    if (marked !== undefined) this.rendered.add(marked);
    // After the render, helm reads every object to see who owns it. Davit's plan does that itself.
    return marked !== undefined || this.finished ? notFound : this.lookups.answer(path);
  }
}
