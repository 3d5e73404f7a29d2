import type { KubeObject } from '../manifest/objects.ts';
import { kindOf } from '../object-id.ts';

const inTemplate = ['spec', 'template', 'spec'];
const podSpecs: Record<string, string[]> = {
  '_/Pod': ['spec'],
  '_/PodTemplate': ['template', 'spec'],
  '_/ReplicationController': inTemplate,
  'apps/DaemonSet': inTemplate,
  'apps/Deployment': inTemplate,
  'apps/ReplicaSet': inTemplate,
  'apps/StatefulSet': inTemplate,
  'batch/CronJob': ['spec', 'jobTemplate', ...inTemplate],
  'batch/Job': inTemplate,
};

/** Where a built-in kind has the spec of its pods. */
export const podSpecPath = (object: KubeObject): string[] | undefined => podSpecs[kindOf(object)];
