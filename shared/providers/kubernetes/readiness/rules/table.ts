import type { JsonObject } from '../../../../model/json.ts';
import type { Readiness } from '../../../../model/remote-object.ts';
import type { LiveObject } from '../../api/cluster.ts';
import { isBuiltInGroup } from '../../kinds.ts';
import { kindOf } from '../../object-id.ts';
import { apiService, claim, definition } from './built-in.ts';
import { custom, type OwnReadiness } from './custom.ts';
import { pod } from './pod.ts';
import { failed, ready, waiting } from './results.ts';
import { objectsAt, textAt } from './status.ts';
import { daemonSet, deployment, job, jobOutcome, replicaSet, statefulSet } from './workloads.ts';

type Rule = (object: JsonObject, now: number) => OwnReadiness;

function service(object: JsonObject): Readiness {
  if (textAt(object, 'spec', 'type') !== 'LoadBalancer') return ready;
  const addressed = objectsAt(object, 'status', 'loadBalancer', 'ingress').some(({ ip, hostname }) => ip || hostname);
  return addressed ? ready : waiting('its load balancer has no address yet');
}

const rules: Record<string, Rule> = {
  '_/PersistentVolumeClaim': claim,
  '_/Pod': pod,
  '_/ReplicationController': replicaSet,
  '_/Service': service,
  'apiextensions.k8s.io/CustomResourceDefinition': definition,
  'apiregistration.k8s.io/APIService': apiService,
  'apps/DaemonSet': daemonSet,
  'apps/Deployment': deployment,
  'apps/ReplicaSet': replicaSet,
  'apps/StatefulSet': statefulSet,
  'batch/Job': job,
  // An Ingress is always ready, because some controllers never give it an address. It has a rule so that it is still
  // read, and any address reaches the outputs.
  'networking.k8s.io/Ingress': () => ready,
};

export function ruleFor(kind: string): Rule | undefined {
  return rules[kind] ?? (isBuiltInGroup(kind.slice(0, kind.indexOf('/'))) ? undefined : custom);
}

/** An object's readiness, from its own status alone. */
export function ownReadiness(live: LiveObject, now: number): OwnReadiness {
  const kind = kindOf(live);
  if (!live.metadata.deletionTimestamp) return ruleFor(kind)?.(live, now) ?? ready;
  // A Job with a TTL is terminating once it has ended, so its outcome still counts.
  return (kind === 'batch/Job' && jobOutcome(live)) || failed('it is being deleted');
}
