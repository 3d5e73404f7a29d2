import { createHash } from 'node:crypto';
import type { Provider } from '../../model/provider.ts';
import type { Target } from '../../model/target.ts';
import { Cluster } from './api/cluster.ts';
import type { Endpoint } from './api/endpoint.ts';
import { refusal } from './api/status.ts';
import { connectionSchema, type KubernetesConnection } from './connection.ts';
import { valueAt } from './fields/paths.ts';
import { parseId } from './object-id.ts';
import { findCascades } from './planning/cascades.ts';
import { contentsOf } from './planning/contents.ts';

/** The client is loaded late, because the API function needs this provider's schemas but never connects. */
const loadClient = () => Promise.all([import('./api/client.ts'), import('./api/endpoint.ts')]);

const sampleKubeconfig = `
current-context: sample
contexts: [{ name: sample, context: { cluster: sample, user: sample } }]
clusters: [{ name: sample, cluster: { server: "https://sample.invalid" } }]
users: [{ name: sample, user: { token: sample } }]
`;

export const kubernetes: Provider<KubernetesConnection, Cluster> = {
  name: 'kubernetes',
  schema: connectionSchema,
  async load() {
    await loadClient();
    // zod compiles a schema when it is first used.
    (await import('./api/kubeconfig/parse.ts')).parseKubeconfig(sampleKubeconfig);
  },
  async connect(settings, access) {
    const [{ Client }, { endpointOf }] = await loadClient();
    const endpoint = await endpointOf(settings, access);
    return new Cluster(new Client(endpoint, access), access.warn, locationOf(endpoint), access.sensitive);
  },
  prefetch: ({ discovery }, ids) => discovery.prefetch(new Set(ids.map((id) => parseId(id).group))),
  target: targetOf,
  cascades: { namespaceOf: (id) => parseId(id).namespace || undefined, find: findCascades, contents: contentsOf },
};

function locationOf({ arn, server, tls: { ca } }: Endpoint): Cluster['location'] {
  const authority = ca && createHash('sha256').update(ca.replace(/\s/g, '')).digest('base64url').slice(0, 20);
  // A password in the URL must reach neither the table nor a message.
  const { origin, pathname } = new URL(server);
  return { address: arn ?? origin + pathname.replace(/\/+$/, ''), authority };
}

const namespacesTried = 3;

/**
 * Identifies a cluster by the UID of `kube-system`. If the credential may not read that, the UIDs in the resource's own
 * namespaces are used.
 */
async function targetOf(cluster: Cluster, ids: string[]): Promise<Target> {
  const id = await uidAt(cluster, 'kube-system');
  if (id) return { id, ...cluster.location };
  const namespaces = [...new Set(ids.map((one) => parseId(one).namespace))].filter(Boolean).sort();
  const found = await Promise.all(namespaces.slice(0, namespacesTried).map((name) => evidenceIn(cluster, name)));
  const evidence = found.flat();
  return { ...cluster.location, evidence: evidence.length > 0 ? Object.fromEntries(evidence) : undefined };
}

/**
 * The UID of the namespace, or else of an object that Kubernetes creates with it: the first that the credential may
 * read.
 */
async function evidenceIn(cluster: Cluster, namespace: string): Promise<[string, string][]> {
  const candidates = {
    [`_/Namespace/_/${namespace}`]: namespace,
    [`_/ServiceAccount/${namespace}/default`]: `${namespace}/serviceaccounts/default`,
    [`_/ConfigMap/${namespace}/kube-root-ca.crt`]: `${namespace}/configmaps/kube-root-ca.crt`,
  };
  for (const [id, path] of Object.entries(candidates)) {
    const uid = await uidAt(cluster, path);
    if (uid) return [[id, uid]];
  }
  return [];
}

/** Undefined if the read is refused. A server error is thrown, because it could hide that this is another cluster. */
async function uidAt({ client }: Cluster, path: string): Promise<string | undefined> {
  const answer = await client.send({ method: 'GET', path: `/api/v1/namespaces/${path}` });
  if (answer.status >= 500) throw refusal("Reading the cluster's identity", answer);
  const uid = answer.ok && valueAt(answer.body, ['metadata', 'uid']);
  return typeof uid === 'string' ? uid : undefined;
}
