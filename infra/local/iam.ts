import * as z from 'zod';
import { account } from './template/names.ts';
import { ignored, type Template, unsupported } from './template/template.ts';

export interface Access {
  action: string;
  resource: string;
  /** The partition keys that a table call touches. */
  leadingKeys?: string[];
}

export interface Principal {
  arn: string;
  may(access: Access): boolean;
}

export interface Iam {
  assume(role: string, service: string, session: string): Principal;
  /** Whether a function's own policy lets a service invoke it on behalf of `source`. */
  mayInvoke(functionArn: string, service: string, source: string): boolean;
}

export const operator: Principal = { arn: `arn:aws:iam::${account}:user/operator`, may: () => true };

export function denial({ arn }: Principal, { action, resource }: Access): string {
  return `User: ${arn} is not authorized to perform: ${action} on resource: ${resource} because no identity-based policy allows the ${action} action`;
}

const pattern = z.string().refine((value) => !value.includes('${'), 'Policy variables are not supported');
const patterns = (flags = '') =>
  z.union([pattern, z.array(pattern).min(1)]).transform((values) => {
    const sources = [values].flat().map((value) => value.replace(/[^\w*?]/g, '\\$&'));
    return new RegExp(`^(?:${sources.join('|').replaceAll('?', '.').replaceAll('*', '.*')})$`, `s${flags}`);
  });

const statement = z.strictObject({
  Sid: ignored,
  Effect: z.literal('Allow'),
  Action: patterns('i'),
  Resource: patterns(),
  Condition: z
    .strictObject({ 'ForAllValues:StringLike': z.strictObject({ 'dynamodb:LeadingKeys': patterns() }) })
    .transform((condition) => condition['ForAllValues:StringLike']['dynamodb:LeadingKeys'])
    .optional(),
});

const trust = z.strictObject({
  Effect: z.literal('Allow'),
  Action: z.literal('sts:AssumeRole'),
  Principal: z.strictObject({ Service: z.string() }),
  // These conditions keep out other accounts, and a local stack has only one account.
  Condition: ignored,
});

const roleSchema = z.strictObject({ AssumeRolePolicyDocument: z.object({ Statement: z.array(trust) }), Tags: ignored });

const policySchema = z.strictObject({
  PolicyName: ignored,
  PolicyDocument: z.object({ Statement: z.array(statement) }),
  Roles: z.array(z.string()),
});

const permissionSchema = z.strictObject({
  Action: z.literal('lambda:InvokeFunction'),
  FunctionName: z.string().startsWith('arn:'),
  Principal: z.string(),
  SourceArn: patterns(),
});

export function loadIam(template: Template): Iam {
  const roles = template.resources('AWS::IAM::Role', roleSchema);
  const policies = template.resources('AWS::IAM::Policy', policySchema).map(({ properties }) => properties);
  const permissions = template.resources('AWS::Lambda::Permission', permissionSchema);

  return {
    assume(roleArn, service, session) {
      const role = roles.find(({ arn }) => arn === roleArn);
      if (!role?.properties.AssumeRolePolicyDocument.Statement.some(({ Principal }) => Principal.Service === service)) {
        throw unsupported(session, `${service} cannot assume ${roleArn}`);
      }
      const statements = policies
        .filter(({ Roles }) => Roles.includes(role.ref))
        .flatMap(({ PolicyDocument }) => PolicyDocument.Statement);
      return {
        arn: `arn:aws:sts::${account}:assumed-role/${role.ref}/${session}`,
        // As on AWS, one statement must cover all the keys of a batch.
        may: ({ action, resource, leadingKeys = [] }) =>
          statements.some(
            ({ Action, Resource, Condition }) =>
              Action.test(action) &&
              Resource.test(resource) &&
              leadingKeys.every((key) => Condition?.test(key) ?? true),
          ),
      };
    },
    mayInvoke: (functionArn, service, source) =>
      permissions.some(
        ({ properties: { FunctionName, Principal, SourceArn } }) =>
          FunctionName === functionArn && Principal === service && SourceArn.test(source),
      ),
  };
}
