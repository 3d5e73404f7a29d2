// What a request for a group is checked for, before it becomes an operation.
import { DavitError, problemsError } from '../../model/errors.ts';
import { typeOf } from '../../model/group/fill.ts';
import { groupProblems } from '../../model/group/problems.ts';
import type { GroupProperties } from '../../model/group/schema.ts';
import { isGroup } from '../../model/group/type.ts';
import type { Request } from '../../store/records.ts';
import { connectionNamed, onlyConnection } from '../catalog.ts';
import type { Context } from './request.ts';

/** Throws all problems of the declaration together. Gives the group's connection, which a rollout makes needless. */
export function checkGroup(context: Context, given: string, properties: GroupProperties): string {
  const { name, types, connections } = context;
  const members = Object.values(properties.resources);
  const spread = members.flatMap(({ type, connection }) => (connection ? [] : (typeOf(types, type) ?? [])));
  const connection = given || (properties.rollout || !spread[0] ? '' : onlyConnection(context, spread[0], name));
  const problems = groupProblems({ name, connection, properties, types, connections });
  if (problems.length > 0) throw problemsError(problems);

  for (const member of members) {
    const type = typeOf(types, member.type);
    const used = member.connection ? [member.connection] : (properties.rollout?.flat() ?? [connection]);
    for (const one of used) if (type) connectionNamed(context, one, type, name);
  }
  return connection;
}

/** These options name objects, and so mean something only for the member that has them. */
const memberOptions = ['forceReplace', 'waitFor'] as const;

export function checkOptionsFit(request: Request): void {
  const { options } = request;
  if (!isGroup(request) && options.only) throw new DavitError('InvalidRequest', 'only (--only): is for a group.');
  const misplaced = isGroup(request) && memberOptions.find((name) => options[name]?.length);
  if (!misplaced) return;
  const advice = 'Set it in the options of the member that has the object.';
  throw new DavitError('InvalidRequest', `options.${misplaced}: is not an option of a group. ${advice}`);
}
