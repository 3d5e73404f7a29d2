// Checks a command, and fills in what it leaves to the stored resource.
import type { Command, Planned, Remove } from '../../model/command.ts';
import { DavitError } from '../../model/errors.ts';
import { isGroup } from '../../model/group/type.ts';
import { stringifyJson } from '../../model/json.ts';
import { limits } from '../../model/limits.ts';
import { splitMemberName } from '../../model/names.ts';
import type { Policy } from '../../model/policy.ts';
import type { ResourceRecord } from '../../store/records.ts';
import { connectionNamed, declaredType } from '../catalog.ts';
import { type Catalog, type Services, timestamp } from '../services.ts';
import { type Context, type Names, noRequest, overlay, type Resolved, resolved } from './request.ts';
import { resolveDeclaration, resolveRollback, resolveStored } from './resolve-declaration.ts';
import { checkOptionsFit } from './resolve-group.ts';
import { resolveImport } from './resolve-import.ts';
import { resolvePlan } from './resolve-plan.ts';

/** The message is left out, so that a declaration is recognised when it comes again with another. */
export const digestOfCommand = ({ store }: Services, command: Command): Promise<string> =>
  store.keyring.digest(stringifyJson({ ...command, message: undefined }));

export function checkManager(resource: ResourceRecord | undefined, { manager, force }: Policy): void {
  if (!resource?.manager || manager || force) return;
  const { id, kind, entry } = resource.manager;
  const cause = `${resource.name} is ${entry} in the ${kind} ${id}.`;
  throw new DavitError('ResourceConflict', `${cause} Change it there, or set force (--force).`);
}

/** A member can be refreshed, and in an emergency forgotten, as when its connection is gone. Neither writes an object. */
export function checkNoMember(name: string, command: Command, { force }: Policy): void {
  const { group } = splitMemberName(name) ?? {};
  if (!group || command.kind === 'refresh' || (command.kind === 'remove' && command.retain && force)) return;
  const advice = `Change ${group} instead. With --only, its apply is limited to some connections or members.`;
  throw new DavitError('ResourceConflict', `${name} is a member of the group ${group}. ${advice}`);
}

const plannedAs = { declare: 'apply', remove: 'delete', rollback: 'rollback', import: 'import' } as const;

export async function resolve(
  services: Services & Catalog,
  names: Names,
  stored: ResourceRecord | undefined,
  command: Planned,
): Promise<Resolved> {
  const context = { ...services, ...names, existing: stored?.revision ? stored : undefined };
  if (command.kind === 'refresh') return resolveStored(context, {});

  const { request, shown, ...rest } = await resolveWrite(context, command);
  checkOptionsFit(request);
  const { message: revisionMessage = shown?.revisionMessage, ignoreSuspension = request.options.ignoreSuspension } =
    command;
  const expiresAt = timestamp(services.clock.now() + limits.planDays * 24 * 3600 * 1000);
  return {
    ...rest,
    request: { ...request, options: { ...request.options, ignoreSuspension } },
    shown: {
      ...shown,
      revisionMessage,
      ...(command.action === 'plan' && { planOf: plannedAs[command.kind], expiresAt }),
    },
  };
}

async function resolveWrite(context: Context, command: Exclude<Planned, { kind: 'refresh' }>): Promise<Resolved> {
  if (command.kind === 'import') return resolveImport(context, command.body);
  if (command.kind === 'rollback') return resolveRollback(context, command);
  if (command.plan !== undefined) return resolvePlan(context, command.plan, command);
  if (command.kind === 'declare') return resolveDeclaration(context, command.body, command.keepOptions);
  return resolveRemoval(context, command);
}

function resolveRemoval(context: Context, { retain, deleteAdopted, options }: Remove): Resolved {
  const { name, existing } = context;
  if (retain && deleteAdopted) {
    throw new DavitError('InvalidRequest', 'retain keeps every object, so it cannot go with deleteAdopted.');
  }
  if (!existing) {
    const nothingToDo = `There is no resource called ${name}, so there is nothing to delete.`;
    return { request: noRequest, timeoutSeconds: 0, nothingToDo };
  }
  const type = declaredType(context, existing.type);
  if (!retain && !isGroup(existing)) connectionNamed(context, existing.connection, type, name);
  const goal = { kind: 'remove' as const, retain, deleteAdopted };
  return resolved(context, [type, existing.connection], overlay(existing.options, options), goal);
}
