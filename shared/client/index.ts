// What `davit/client` exports.

export { DavitError, type ErrorCode } from '../model/errors.ts';
export type { Change, FieldChange, Operation } from '../model/operation.ts';
export type { ResourceSummary } from '../model/resource.ts';
export type {
  ClusterRoleProperties,
  CsiDriverProperties,
  ManifestProperties,
  NodeTemplateProperties,
  PoolProperties,
  ResourceOptions,
} from '../model/schema-types.ts';
export { DavitClient } from './davit-client.ts';
export type {
  Declaration,
  Import,
  PropertiesByType,
  Reapplication,
  StoredResource,
  TypeDescription,
  TypeList,
  TypeName,
} from './declaration.ts';
export { OperationError } from './follow.ts';
export type * from './settings.ts';
