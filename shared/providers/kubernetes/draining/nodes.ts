import type { V1Node } from '@kubernetes/client-node';
import type { Cluster } from '../api/cluster.ts';
import { refusal } from '../api/status.ts';
import { fieldManager } from '../fields/managed-fields.ts';

/** Tells the Nodes that Davit has cordoned from those that someone else has, which stay cordoned. */
const cordonAnnotation = 'davit/cordoned';

const served = { apiVersion: 'v1', kind: 'Node', plural: 'nodes', namespaced: false, listable: true };

export interface Node {
  name: string;
  resourceVersion: string;
  providerId: string;
  labels: Record<string, string>;
  ready: boolean;
  cordoned: boolean;
  cordonedByDavit: boolean;
}

export async function listNodes(cluster: Cluster): Promise<Node[]> {
  return ((await cluster.list(served)) as V1Node[]).map(({ metadata = {}, spec, status }) => ({
    name: metadata.name ?? '',
    resourceVersion: metadata.resourceVersion ?? '',
    providerId: spec?.providerID ?? '',
    labels: metadata.labels ?? {},
    ready: status?.conditions?.some(({ type, status }) => type === 'Ready' && status === 'True') ?? false,
    cordoned: spec?.unschedulable === true,
    cordonedByDavit: metadata.annotations?.[cordonAnnotation] !== undefined,
  }));
}

export const takesPods = ({ ready, cordoned }: Node): boolean => ready && !cordoned;

/**
 * Cordons or uncordons a Node, and gives false if the Node has changed since it was listed. That precondition keeps a
 * delayed request from undoing a later one.
 */
export async function setCordoned(
  { client }: Cluster,
  node: Node,
  cordoned: boolean,
  dryRun = false,
): Promise<boolean> {
  const answer = await client.send({
    method: 'PATCH',
    path: `/api/v1/nodes/${encodeURIComponent(node.name)}`,
    query: { fieldManager },
    contentType: 'application/merge-patch+json',
    body: {
      metadata: {
        resourceVersion: node.resourceVersion,
        annotations: { [cordonAnnotation]: cordoned ? 'true' : null },
      },
      spec: { unschedulable: cordoned || null },
    },
    dryRun,
  });
  if (answer.ok || answer.status === 404) return true;
  if (answer.status === 409) return false;
  throw refusal(`${cordoned ? 'Cordoning' : 'Uncordoning'} Node ${node.name}`, answer);
}
