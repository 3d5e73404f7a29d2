// What `davit/cdk` exports.

export type { DavitSettings, ResourceOptions } from '../../../shared/model/schema-types.ts';
export { Davit } from '../davit.ts';
export type { EksCluster, EksClusterOptions } from '../eks-access.ts';
export type { MetricName } from '../metrics.ts';
export type { DavitProps } from '../props.ts';
export { Manifest, type ManifestProps, type ManifestSource } from './manifest.ts';
export { DavitResource, type OutputSource, type ResourceProps } from './resource.ts';
export type { IDavit } from './service.ts';
export {
  ClusterRole,
  type ClusterRoleProps,
  CsiDriver,
  type CsiDriverProps,
  NodeTemplate,
  type NodeTemplateProps,
  Pool,
  type PoolProps,
} from './typed.ts';
