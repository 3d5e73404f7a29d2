import type { ZodType } from 'zod';
import { DavitError, hasCode } from '../../../model/errors.ts';
import type { JsonObject } from '../../../model/json.ts';
import type { JsonApi, Method } from '../../http/json-api.ts';
import { formatId, type Regional } from '../ids.ts';
import {
  type Cluster,
  clusterAnswer,
  ipPage,
  kubeconfigAnswer,
  nodeAnswer,
  nodePage,
  type Pool,
  type PoolNode,
  type PrivateIp,
  poolAnswer,
  poolPage,
  type ServerTypes,
  serversPage,
  versionsAnswer,
} from './answers.ts';
import { refusalOf } from './refusals.ts';

const regionPath = (region: string) => `/k8s/v1/regions/${encodeURIComponent(region)}`;
const clusterPath = ({ region, id }: Regional) => `${regionPath(region)}/clusters/${encodeURIComponent(id)}`;
const poolPath = ({ region, id }: Regional) => `${regionPath(region)}/pools/${encodeURIComponent(id)}`;

export const clusterOf = ({ region, cluster_id }: Pool): Regional => ({ region, id: cluster_id });

/** Scaleway's Kubernetes API, and the little that a pool needs of two others. A read returns undefined only if the object certainly does not exist. */
export class Kapsule {
  readonly #json: JsonApi;
  readonly #peer: string;

  constructor(json: JsonApi, connection: string) {
    this.#json = json;
    this.#peer = `Scaleway (connection ${connection})`;
  }

  cluster(cluster: Regional): Promise<Cluster | undefined> {
    return ifThere(this.#ask(`read cluster ${formatId(cluster)}`, clusterAnswer, 'GET', clusterPath(cluster)));
  }

  pool(pool: Regional): Promise<Pool | undefined> {
    return ifThere(this.#ask(`read pool ${formatId(pool)}`, poolAnswer, 'GET', poolPath(pool)));
  }

  async pools(cluster: Regional, name?: string): Promise<Pool[]> {
    const doing = `list the pools of cluster ${formatId(cluster)}`;
    const pools = await this.#list(doing, poolPage, `${clusterPath(cluster)}/pools`, name ? { name } : {});
    // The server's filter matches any part of a name.
    return pools.filter((pool) => pool.status !== 'deleted' && (name === undefined || pool.name === name));
  }

  nodes(pool: Pool): Promise<PoolNode[]> {
    const path = `${clusterPath(clusterOf(pool))}/nodes`;
    return this.#list(`list the nodes of pool ${formatId(pool)}`, nodePage, path, { pool_id: pool.id });
  }

  nodesOfCluster(cluster: Regional): Promise<PoolNode[]> {
    return this.#list(`list the nodes of cluster ${formatId(cluster)}`, nodePage, `${clusterPath(cluster)}/nodes`, {});
  }

  /** The text holds a credential, so it must be neither stored nor shown. */
  async kubeconfig(cluster: Regional): Promise<string> {
    const doing = `give the kubeconfig of cluster ${formatId(cluster)}`;
    const { content } = await this.#ask(doing, kubeconfigAnswer, 'GET', `${clusterPath(cluster)}/kubeconfig`);
    return Buffer.from(content, 'base64').toString();
  }

  privateIps(region: string, network: string): Promise<PrivateIp[]> {
    const path = `/ipam/v1/regions/${encodeURIComponent(region)}/ips`;
    return this.#list(`list the addresses in Private Network ${network}`, ipPage, path, {
      private_network_id: network,
    });
  }

  /** A zone's server types by name, with their properties or with their availability. */
  async serverTypes(zone: string, part: '' | '/availability' = ''): Promise<ServerTypes> {
    const path = `/instance/v1/zones/${encodeURIComponent(zone)}/products/servers${part}`;
    const all: ServerTypes = {};
    for (let page = 1; ; page++) {
      const { servers } = await this.#ask(
        `list the node types of ${zone}`,
        serversPage,
        'GET',
        `${path}?page=${page}&per_page=100`,
      );
      if (Object.keys(servers).every((name) => Object.hasOwn(all, name))) return all;
      Object.assign(all, servers);
    }
  }

  /** The container runtimes of a Kubernetes version. Undefined if Scaleway no longer offers that version. */
  async runtimes(region: string, version: string): Promise<string[] | undefined> {
    const { versions } = await this.#ask('list its versions', versionsAnswer, 'GET', `${regionPath(region)}/versions`);
    return versions.find(({ name }) => name === version)?.available_container_runtimes;
  }

  createPool(cluster: Regional, fields: JsonObject): Promise<Pool> {
    const doing = `create pool ${fields.name} in cluster ${formatId(cluster)}`;
    return this.#ask(doing, poolAnswer, 'POST', `${clusterPath(cluster)}/pools`, fields);
  }

  patchPool(pool: Regional, fields: JsonObject): Promise<Pool> {
    return this.#ask(`update pool ${formatId(pool)}`, poolAnswer, 'PATCH', poolPath(pool), fields);
  }

  /** Sets labels, taints or startup taints, each of which has its own endpoint. */
  setOnPool(pool: Regional, field: string, value: JsonObject[string]): Promise<Pool> {
    const path = `${poolPath(pool)}/set-${field.replace('_', '-')}`;
    return this.#ask(`set the ${field} of pool ${formatId(pool)}`, poolAnswer, 'PUT', path, { [field]: value });
  }

  upgradePool(pool: Regional, version: string): Promise<Pool> {
    return this.#ask(`upgrade pool ${formatId(pool)}`, poolAnswer, 'POST', `${poolPath(pool)}/upgrade`, { version });
  }

  /** Deletes one node, which lowers its pool's size by one. */
  deleteNode(node: Regional): Promise<PoolNode | undefined> {
    const path = `${regionPath(node.region)}/nodes/${encodeURIComponent(node.id)}`;
    return ifThere(this.#ask(`delete node ${formatId(node)}`, nodeAnswer, 'DELETE', path));
  }

  deletePool(pool: Regional): Promise<Pool | undefined> {
    return ifThere(this.#ask(`delete pool ${formatId(pool)}`, poolAnswer, 'DELETE', poolPath(pool)));
  }

  async #list<Item>(
    doing: string,
    schema: ZodType<{ total: number; items: Item[] }>,
    path: string,
    filter: Record<string, string>,
  ): Promise<Item[]> {
    const all: Item[] = [];
    for (let page = 1; ; page++) {
      const query = new URLSearchParams({ ...filter, page: String(page), page_size: '100' });
      const answer = await this.#ask(doing, schema, 'GET', `${path}?${query}`).catch(unlessMissing);
      if (!answer) return [];
      all.push(...answer.items);
      if (answer.items.length === 0 || all.length >= answer.total) return all;
    }
  }

  async #ask<Value>(doing: string, schema: ZodType<Value>, method: Method, path: string, sent?: JsonObject) {
    const answer = await this.#json.send(method, path, sent);
    if (!answer.ok) throw refusalOf(this.#peer, doing, answer);
    const read = schema.safeParse(answer.body);
    if (read.success) return read.data;
    const cause = `${this.#peer} was asked to ${doing}, and its answer has no proper ${read.error.issues[0]?.path.join('.')}.`;
    throw new DavitError('NetworkFailure', `${cause} Check its URL, and any proxy in front of it.`);
  }
}

function unlessMissing(error: unknown): undefined {
  if (hasCode(error, 'NotFound')) return undefined;
  throw error;
}

async function ifThere<Found extends { status: string }>(asked: Promise<Found>): Promise<Found | undefined> {
  const found = await asked.catch(unlessMissing);
  return found?.status === 'deleted' ? undefined : found;
}
