import { CustomResource, Names, Stack } from 'aws-cdk-lib';
import { ArnPrincipal, CompositePrincipal, type IRole, Policy, PolicyDocument, Role } from 'aws-cdk-lib/aws-iam';
import { Construct } from 'constructs';
import { credentialSchema, credentialsOf, type Connection as Settings } from '../../../shared/model/connection.ts';
import type { DavitSettings } from '../../../shared/model/schema-types.ts';
import { eksStatements, readStatements } from '../connection-grants.ts';
import { readSettings } from '../settings.ts';
import { at } from './check.ts';
import { registerConnection } from './dependencies.ts';
import type { IDavit } from './resource.ts';
import { Substitutions, wireText } from './substitutions.ts';

export type ConnectionSettings = NonNullable<DavitSettings['connections']>[string];

export interface ConnectionProps {
  readonly davit: IDavit;
  /** What resources call the connection. */
  readonly name: string;
  readonly settings: ConnectionSettings;
  /** Take the connection over from another stack, or from the props of `Davit`. */
  readonly adopt?: boolean;
}

/**
 * One `Custom::DavitConnection`. Its rights are resources of their own: a rollback reverts a changed policy before it
 * deletes anything, but deletes a new resource only after those that depend on it.
 */
export class Connection extends Construct {
  /** The role that the steps assume to read the connection's secrets. Absent without secrets. */
  readonly role?: Role;

  /** `trusted` says that the role in the settings trusts the steps by name, which within one account needs no grant. */
  constructor(scope: Construct, id: string, props: ConnectionProps, trusted = false) {
    super(scope, id);
    const { davit, name, adopt } = props;
    const stack = Stack.of(this);
    const given = at(this, () => {
      registerConnection(davit, name, this);
      return readSettings({ connections: { [name]: props.settings } }).connections[name] as Settings;
    });

    const own = credentialsOf(given).filter((source) => 'secret' in source && !source.roleArn);
    if (own.length > 0) {
      const principals = this.#stepRolesOf(davit).map(({ roleArn }) => new ArnPrincipal(roleArn));
      const inlinePolicies = { Secrets: new PolicyDocument({ statements: readStatements(stack, own) }) };
      this.role = new Role(this, 'Role', { assumedBy: new CompositePrincipal(...principals), inlinePolicies });
    }
    const others = credentialsOf(given).filter((source) => 'secret' in source && source.roleArn);
    const statements = trusted ? [] : [...readStatements(stack, others), ...eksStatements(stack, given)];
    // Many stacks attach policies to the same roles, and CDK's default name is unique only within one stack.
    const policyName = Names.uniqueResourceName(this, { maxLength: 128 });
    const policy =
      statements.length > 0
        ? new Policy(this, 'Policy', { policyName, statements, roles: this.#stepRolesOf(davit) })
        : undefined;

    const substitutions = new Substitutions();
    const settings = wireText(substitutions.extract(this.#withRole(given), 'settings'));
    const resource = new CustomResource(this, 'Default', {
      resourceType: 'Custom::DavitConnection',
      serviceToken: davit.serviceToken,
      properties: { Name: name, Settings: settings, Substitutions: substitutions.values, Adopt: adopt },
    });
    if (policy) resource.node.addDependency(policy);
    this.node.addValidation({ validate: () => substitutions.problems(stack) });
  }

  #stepRolesOf({ stepRoles }: IDavit): IRole[] {
    if (stepRoles?.length) return stepRoles;
    const advice = "Pass the ARNs in Davit's output StepRoles to Davit.fromServiceToken, as stepRoleArns.";
    throw new Error(`${this.node.path}: the connection has to grant rights to the steps of Davit. ${advice}`);
  }

  #withRole(given: Settings): Settings {
    const entries = Object.entries(given).map(([key, value]) => {
      const source = credentialSchema.safeParse(value).data;
      return [key, source && 'secret' in source ? { roleArn: this.role?.roleArn, ...source } : value];
    });
    return Object.fromEntries(entries);
  }
}
