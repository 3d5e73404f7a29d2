import { Aws, CfnResource, type IResource, Stack, Token } from 'aws-cdk-lib';
import { CfnSecurityGroupIngress, type ISecurityGroup, type IVpc } from 'aws-cdk-lib/aws-ec2';
import { CfnAccessEntry } from 'aws-cdk-lib/aws-eks';
import { ArnPrincipal, CompositePrincipal, type IRole, PolicyStatement, Role } from 'aws-cdk-lib/aws-iam';
import { Construct, Dependable, type IConstruct } from 'constructs';

/** A cluster of `aws-eks` or `aws-eks-v2`, made in this app or imported. */
export interface EksCluster extends IResource {
  readonly clusterName: string;
  readonly clusterArn: string;
  readonly clusterSecurityGroupId: string;
  readonly vpc: IVpc;
  readonly authenticationMode?: string;
  readonly albController?: IConstruct;
}

export interface EksClusterOptions {
  /** Resource names that may use the connection; `*` matches anything. Default: all. */
  readonly allow?: string[];
  /** What Davit may do in the cluster. Default: `AmazonEKSClusterAdminPolicy`. */
  readonly accessPolicies?: CfnAccessEntry.AccessPolicyProperty[];
}

interface Callers {
  roles: IRole[];
  securityGroup: ISecurityGroup | undefined;
}

const administrator = {
  policyArn: `arn:${Aws.PARTITION}:eks::aws:cluster-access-policy/AmazonEKSClusterAdminPolicy`,
  accessScope: { type: 'cluster' },
};

const capacityTypes = new Set([
  'AWS::AutoScaling::AutoScalingGroup',
  'AWS::EKS::Addon',
  'AWS::EKS::FargateProfile',
  'AWS::EKS::Nodegroup',
  'Custom::AWSCDK-EKS-FargateProfile',
]);

function vpcOf(cluster: EksCluster): IConstruct[] {
  try {
    return [cluster.vpc];
  } catch {
    // Reading `vpc` throws for a cluster that was imported without a VPC.
    return [];
  }
}

/** The construct that wraps a resource, which also holds its role and policies. */
function withItsRole(resource: IConstruct): IConstruct {
  const { scope } = resource.node;
  return scope && !Stack.isStack(scope) && scope.node.defaultChild === resource ? scope : resource;
}

/**
 * The nodes, VPC and controllers that must outlive the last object. Depending on the whole cluster could make a cycle,
 * as it may contain Davit resources.
 */
function clusterDependencies(cluster: EksCluster): IConstruct[] {
  const { node } = Stack.of(cluster);
  const name = JSON.stringify(Stack.of(cluster).resolve(cluster.clusterName));
  const belongs = (resource: CfnResource) =>
    resource.node.scopes.includes(cluster) ||
    JSON.stringify(resource.stack.resolve(Reflect.get(resource, 'clusterName'))) === name;
  const capacity = node
    .findAll()
    .filter((each) => CfnResource.isCfnResource(each) && capacityTypes.has(each.cfnResourceType) && belongs(each))
    .map(withItsRole);
  return [...capacity, ...vpcOf(cluster), ...(cluster.albController ? [cluster.albController] : [])];
}

function check(stack: Stack, cluster: EksCluster): void {
  // Only a cluster made by aws-eks has the property. Unset, EKS takes it as CONFIG_MAP.
  if (Object.hasOwn(cluster, 'authenticationMode') && (cluster.authenticationMode ?? 'CONFIG_MAP') === 'CONFIG_MAP') {
    const advice = 'Set its authenticationMode to API_AND_CONFIG_MAP or API.';
    throw new Error(`${cluster.node.path} authenticates by CONFIG_MAP, which ignores access entries. ${advice}`);
  }
  for (const part of ['account', 'region'] as const) {
    const [ours, theirs] = [stack[part], cluster.env[part]];
    if (ours !== theirs && !Token.isUnresolved(ours) && !Token.isUnresolved(theirs)) {
      const advice = 'Declare it under connections, with eks.region and eks.roleArn.';
      throw new Error(`${cluster.node.path} is in another ${part} than Davit. ${advice}`);
    }
  }
}

/** Davit's access to one cluster. All of it is in Davit's stack, so that the cluster's stack never refers back. */
export class EksAccess extends Construct {
  readonly role: Role;

  constructor(scope: Construct, id: string, cluster: EksCluster, callers: Callers, options: EksClusterOptions) {
    check(Stack.of(scope), cluster);
    super(scope, id);
    const principals = callers.roles.map(({ roleArn }) => new ArnPrincipal(roleArn));
    this.role = new Role(this, 'Role', { assumedBy: new CompositePrincipal(...principals) });
    this.role.addToPolicy(new PolicyStatement({ actions: ['eks:DescribeCluster'], resources: [cluster.clusterArn] }));

    const entry = new CfnAccessEntry(this, 'Entry', {
      clusterName: cluster.clusterName,
      principalArn: this.role.roleArn,
      accessPolicies: options.accessPolicies ?? [administrator],
    });
    // Read at synthesis, so node groups that are added after this call count too.
    const needed = {};
    Dependable.implement(needed, {
      get dependencyRoots() {
        return clusterDependencies(cluster);
      },
    });
    entry.node.addDependency(needed);

    if (!callers.securityGroup) return;
    new CfnSecurityGroupIngress(this, 'Ingress', {
      description: 'Davit to the Kubernetes API',
      groupId: cluster.clusterSecurityGroupId,
      sourceSecurityGroupId: callers.securityGroup.securityGroupId,
      ipProtocol: 'tcp',
      fromPort: 443,
      toPort: 443,
    });
  }
}
