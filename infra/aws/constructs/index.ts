// What `davit/cdk` exports.

export type { DavitSettings, ResourceOptions } from '../../../shared/model/schema-types.ts';
export { Davit, type DavitProps, type HelmProps, type MetricName } from '../davit.ts';
export type { EksCluster, EksClusterOptions } from '../eks-access.ts';
export { Connection, type ConnectionProps, type ConnectionSettings } from './connection.ts';
export { HelmChart, type HelmChartProps } from './helm-chart.ts';
export { Manifest, type ManifestProps, type ManifestSource } from './manifest.ts';
export type { IDavit, ImportOptions } from './resource.ts';
export { DavitResource, type OutputSource, type ResourceProps } from './resource.ts';
export {
  ClusterRole,
  type ClusterRoleProps,
  CsiDriver,
  type CsiDriverProps,
  Group,
  type GroupProps,
  NodeTemplate,
  type NodeTemplateProps,
  Pool,
  type PoolProps,
} from './typed.ts';
