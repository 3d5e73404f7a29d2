import { type ISecurityGroup, type IVpc, SecurityGroup, type SubnetSelection } from 'aws-cdk-lib/aws-ec2';
import { PolicyStatement, type Role } from 'aws-cdk-lib/aws-iam';
import type { Construct } from 'constructs';
import { acknowledge } from './grants.ts';

export interface NetworkProps {
  /**
   * Where the five steps that reach providers run, and the function that renders charts. The other functions stay
   * outside, so they can always answer.
   */
  readonly vpc?: IVpc;
  /** Default: the private subnets. */
  readonly vpcSubnets?: SubnetSelection;
  /** Default: a new group that lets everything out and nothing in. */
  readonly securityGroup?: ISecurityGroup;
}

export interface Network {
  vpc: IVpc;
  vpcSubnets: SubnetSelection | undefined;
  securityGroups: [ISecurityGroup];
}

export function networkOf(scope: Construct, { vpc, vpcSubnets, securityGroup }: NetworkProps): Network | undefined {
  if (!vpc) {
    if (vpcSubnets ?? securityGroup) throw new Error(`${scope.node.path}: vpcSubnets and securityGroup need vpc.`);
    return undefined;
  }
  const group = securityGroup ?? new SecurityGroup(scope, 'SecurityGroup', { vpc, description: 'The steps of Davit' });
  return { vpc, vpcSubnets, securityGroups: [group] };
}

export function grantNetworkInterfaces(role: Role): void {
  const actions = [
    'ec2:CreateNetworkInterface',
    'ec2:DeleteNetworkInterface',
    'ec2:DescribeNetworkInterfaces',
    'ec2:DescribeSubnets',
    'ec2:AssignPrivateIpAddresses',
    'ec2:UnassignPrivateIpAddresses',
  ];
  role.addToPolicy(new PolicyStatement({ actions, resources: ['*'] }));
  acknowledge(role, 'IAM5[Resource::*]', 'Lambda attaches a function to a VPC only if its role has these on "*".');
}
