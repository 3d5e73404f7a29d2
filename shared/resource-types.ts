import { withGroupType } from './model/group/type.ts';
import type { ResourceType } from './model/resource-type.ts';
import { releaseType } from './providers/helm/type.ts';
import { clusterRoleType } from './providers/kubernetes/cluster-role/type.ts';
import { csiDriverType } from './providers/kubernetes/csi-driver/type.ts';
import { manifestType } from './providers/kubernetes/manifest/type.ts';
import { nodeTemplateType } from './providers/rancher/node-template/type.ts';
import { poolType } from './providers/scaleway/pool/type.ts';

/** The one place where providers meet the engine. */
export const resourceTypes: ResourceType[] = [
  manifestType,
  clusterRoleType,
  csiDriverType,
  nodeTemplateType,
  poolType,
  releaseType,
];

/** What a user may declare. */
export const declaredTypes = () => withGroupType(resourceTypes);
