import type { Page, Resource } from '../model/resource.ts';
import type { Revision } from '../model/revision.ts';
import type * as schemas from '../model/schema-types.ts';

export interface PropertiesByType {
  davit_group: schemas.GroupProperties;
  helm_release: schemas.HelmReleaseProperties;
  kubernetes_manifest: schemas.ManifestProperties;
  kubernetes_cluster_role: schemas.ClusterRoleProperties;
  kubernetes_csi_driver: schemas.CsiDriverProperties;
  rancher2_node_template: schemas.NodeTemplateProperties;
  scaleway_k8s_pool: schemas.PoolProperties;
}

export type TypeName = keyof PropertiesByType;

interface Placement<Type> {
  type: Type;
  /** Optional when only one fits. Fixed by the first apply. */
  connection?: string;
  options?: schemas.ResourceOptions;
}

/** A resource as it is applied. */
export type Declaration<Type extends TypeName = TypeName> = {
  [Each in Type]: Placement<Each> & { properties: PropertiesByType[Each] };
}[Type];

/** Applies the stored resource again. These options override its own. */
export interface Reapplication {
  type?: never;
  properties?: never;
  options?: schemas.ResourceOptions;
}

export interface Import extends Placement<Exclude<TypeName, 'davit_group'>> {
  /** Provider IDs, such as `apps/Deployment/shop/api`, or kubectl's names, such as `deployment/api`. For a `helm_release`, `NAMESPACE/RELEASE`. */
  ids: string[];
  /** Where to look for the `ids` that are kubectl's names. Default: in all namespaces. */
  namespace?: string;
  /** The UID that each object must have, by ID. Another object with the same name is then refused. */
  uids?: Record<string, string>;
  /** Values that the remote system never returns, such as a node template's passwords, by block and key. */
  secrets?: Record<string, Record<string, string>>;
}

/** Imports the live objects that a declaration names, unchanged, and skips those that do not exist. */
export type DeclaredImport = Declaration<Extract<TypeName, `kubernetes_${string}`>>;

/** A resource as the API shows it, with secrets masked. Testing `type` narrows `properties`. */
export type StoredResource = {
  [Type in TypeName]: Omit<Resource, 'type' | 'properties'> & { type: Type; properties: PropertiesByType[Type] | null };
}[TypeName];

/** A revision as the API shows it, with secrets masked. Testing `type` narrows `properties`. */
export type StoredRevision = {
  [Type in TypeName]: Omit<Revision, 'type' | 'properties'> & { type: Type; properties: PropertiesByType[Type] | null };
}[TypeName];

export interface TypeDescription {
  name: string;
  aliases: string[];
  description: string;
  provider: string;
  /** In seconds. */
  timeouts: Record<string, number>;
  /** The JSON Schema of the type's properties. */
  schema: object;
}

/** The server's resource types. `options` is the JSON Schema of the options that every type takes. */
export interface TypeList extends Page<TypeDescription> {
  options: object;
}
