// What `davit/client` exports.

export { DavitError, type ErrorCode } from '../model/errors.ts';
export type { Health, HealthState } from '../model/health.ts';
export type { Change, FieldChange, Hook, Operation } from '../model/operation.ts';
export type { Chart, ConnectionSummary, GroupMember, ResourceSummary, Suspension } from '../model/resource.ts';
export type { DeclaredObject, RevisionDiff, RevisionSummary } from '../model/revision.ts';
export type {
  ClusterRoleProperties,
  CsiDriverProperties,
  GroupProperties,
  HelmReleaseProperties,
  ManifestProperties,
  NodeTemplateProperties,
  PoolProperties,
  ResourceOptions,
} from '../model/schema-types.ts';
export { DavitClient } from './davit-client.ts';
export type {
  Declaration,
  DeclaredImport,
  Import,
  PropertiesByType,
  Reapplication,
  StoredResource,
  StoredRevision,
  TypeDescription,
  TypeList,
  TypeName,
} from './declaration.ts';
export { OperationError } from './follow.ts';
export type * from './settings.ts';
