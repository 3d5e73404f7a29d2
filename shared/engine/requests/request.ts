import { DavitError } from '../../model/errors.ts';
import { groupTypeName } from '../../model/group/schema.ts';
import { parseDuration } from '../../model/limits.ts';
import type { Options } from '../../model/options.ts';
import type { DeclaredType } from '../../model/resource-type.ts';
import type { OperationRecord, Request, ResourceRecord } from '../../store/records.ts';
import { connectionNamed, declaredType, onlyConnection } from '../catalog.ts';
import { safeguardsOf } from '../revisions/safeguards.ts';
import type { Catalog, Services } from '../services.ts';

export interface Resolved {
  request: Request;
  timeoutSeconds: number;
  /** Why there is nothing to run, if so. */
  nothingToDo?: string;
  warning?: string;
  /** What the operation is to show of the request. */
  shown?: Partial<
    Pick<
      OperationRecord,
      'action' | 'revisionMessage' | 'restores' | 'approvedPlan' | 'planOf' | 'expiresAt' | 'onlyDeletions'
    >
  >;
}

/** The resource's name, the operation's ID, and the command's digest. */
export type Names = { name: string; id: string; digest: string };

/** `existing` is the stored resource, if it has ever had a revision. */
export type Context = Services & Catalog & Names & { existing?: ResourceRecord };

export const unknownResource = (name: string): DavitError =>
  new DavitError('NotFound', `There is no resource called ${name}. See davit list.`);

/** Stands in where an operation has nothing to carry out, or nothing yet. */
export const noRequest: Request = { type: '', connection: '', options: {}, goal: { kind: 'remove', retain: true } };

export function typeAndConnection(
  context: Context,
  asked: { type?: string; connection?: string },
): [DeclaredType, string] {
  const { name, existing } = context;
  const typeName = asked.type ?? existing?.type;
  if (typeName === undefined) throw new DavitError('InvalidRequest', 'type: is required. See davit types.');
  const type = declaredType(context, typeName);
  // A group's connection is only the default for its rollout, so it may have none, and get one later.
  const isGroup = type.name === groupTypeName;
  const connection = asked.connection ?? existing?.connection ?? (isGroup ? '' : onlyConnection(context, type, name));
  if (existing && (existing.type !== type.name || (existing.connection || connection) !== connection)) {
    const fixed = existing.connection
      ? `${name} is a ${existing.type} on the connection ${existing.connection}, and neither can change.`
      : `${name} is a ${existing.type}, which cannot change.`;
    const advice = existing.manager
      ? `Give it another ${existing.manager.entryKind}.`
      : 'Use another name, or delete it first.';
    throw new DavitError('NotUpdatable', `${fixed} ${advice}`);
  }
  if (!isGroup) connectionNamed(context, connection, type, name);
  return [type, connection];
}

export function resolved(
  { existing }: Context,
  [type, connection]: [DeclaredType, string],
  options: Options,
  goal: Request['goal'],
): Resolved {
  const timeout = goal.kind === 'remove' ? 'delete' : existing?.lastGood ? 'update' : 'create';
  return {
    request: {
      type: type.name,
      connection,
      options,
      goal,
      earlier: safeguardsOf(existing),
      after: existing?.lastOperation,
    },
    timeoutSeconds: parseDuration(options.timeouts?.[timeout] ?? '') ?? type.timeouts[timeout],
  };
}

export function overlay(base: Options, top: Options = {}): Options {
  const given = Object.fromEntries(Object.entries(top).filter(([, value]) => value !== undefined));
  return { ...base, ...given, timeouts: (base.timeouts ?? top.timeouts) && { ...base.timeouts, ...top.timeouts } };
}
