import type { Construct } from 'constructs';
import { groupSchema, groupTypeName } from '../../../shared/model/group/schema.ts';
import type { ResourceType } from '../../../shared/model/resource-type.ts';
import type * as schemas from '../../../shared/model/schema-types.ts';
import { clusterRoleType } from '../../../shared/providers/kubernetes/cluster-role/type.ts';
import { csiDriverType } from '../../../shared/providers/kubernetes/csi-driver/type.ts';
import { nodeTemplateType } from '../../../shared/providers/rancher/node-template/type.ts';
import { poolType } from '../../../shared/providers/scaleway/pool/type.ts';
import { checkValue } from './check.ts';
import { DavitResource, ownProps, type ResourceProps } from './resource.ts';
import { type Substitutions, wireText } from './substitutions.ts';

export interface ClusterRoleProps extends ResourceProps, schemas.ClusterRoleProperties {}
export interface CsiDriverProps extends ResourceProps, schemas.CsiDriverProperties {}
export interface GroupProps extends ResourceProps, schemas.GroupProperties {}
export interface NodeTemplateProps extends ResourceProps, schemas.NodeTemplateProperties {}
export interface PoolProps extends ResourceProps, schemas.PoolProperties {}

const typed =
  (type: Pick<ResourceType, 'name' | 'schema'>, props: ResourceProps) =>
  (_scope: Construct, substitutions: Substitutions) => {
    const properties = substitutions.extract(ownProps(props), 'props');
    checkValue(type.schema, properties, 'props');
    return { Type: type.name, Properties: wireText(properties) };
  };

/** A Kubernetes ClusterRole. */
export class ClusterRole extends DavitResource {
  constructor(scope: Construct, id: string, props: ClusterRoleProps) {
    super(scope, id, props, typed(clusterRoleType, props));
  }
}

/** A Kubernetes CSIDriver. */
export class CsiDriver extends DavitResource {
  constructor(scope: Construct, id: string, props: CsiDriverProps) {
    super(scope, id, props, typed(csiDriverType, props));
  }
}

/** Resources that are rolled out to several connections in waves. */
export class Group extends DavitResource {
  constructor(scope: Construct, id: string, props: GroupProps) {
    const own = Object.values(props.resources ?? {}).map(({ connection }) => connection);
    // Without a rollout, a member that names no connection uses the group's, or else the only one that fits.
    const usesAny = !props.rollout && !props.connection && own.includes(undefined);
    const named = usesAny ? [] : [...(props.rollout?.flat() ?? []), ...own.flatMap((name) => name ?? [])];
    super(scope, id, props, typed({ name: groupTypeName, schema: groupSchema }, props), named);
  }
}

/** A Rancher node template. */
export class NodeTemplate extends DavitResource {
  constructor(scope: Construct, id: string, props: NodeTemplateProps) {
    super(scope, id, props, typed(nodeTemplateType, props));
  }
}

/** A pool of nodes in a Scaleway Kubernetes cluster. */
export class Pool extends DavitResource {
  constructor(scope: Construct, id: string, props: PoolProps) {
    super(scope, id, props, typed(poolType, props));
  }
}
