import type { JsonObject } from '../../../model/json.ts';
import type { LiveObject } from '../api/cluster.ts';
import { valueAt } from '../fields/paths.ts';

/** Each object's UID, and the address of a Service, an Ingress or anything else that reports a load balancer. */
export function manifestOutputs(live: LiveObject): JsonObject {
  const first = valueAt(live, ['status', 'loadBalancer', 'ingress', 0]);
  const address = valueAt(first, ['hostname']) || valueAt(first, ['ip']);
  return { uid: live.metadata.uid, ...(address && { address }) };
}
