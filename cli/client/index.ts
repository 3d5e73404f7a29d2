// What `davit/client` exports.

export { DavitError, type ErrorCode } from '../../shared/model/errors.ts';
export type { Change, FieldChange, Operation } from '../../shared/model/operation.ts';
export type { ResourceSummary } from '../../shared/model/resource.ts';
export type {
  ClusterRoleProperties,
  CsiDriverProperties,
  ManifestProperties,
  NodeTemplateProperties,
  PoolProperties,
  ResourceOptions,
} from '../../shared/model/schema-types.ts';
export { DavitClient } from './davit-client.ts';
export type { Declaration, Import, PropertiesByType, Reapplication, StoredResource, TypeName } from './declaration.ts';
export { OperationError } from './operation-error.ts';
export type * from './settings.ts';
