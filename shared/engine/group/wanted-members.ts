import { DavitError, someOf } from '../../model/errors.ts';
import { type Member, membersOf, needsOfAll, type PlannedMember } from '../../model/group/members.ts';
import { membersWithRecords } from '../revisions/members.ts';
import type { Rollout } from './rollout.ts';

/** The members that the operation is about, not yet planned: first the declared ones, then those to be deleted. */
export async function wantedMembers(rollout: Rollout): Promise<PlannedMember[]> {
  const { name, services, properties, resource } = rollout;
  const { goal, connection, options } = rollout.operation.request;
  const stored = await membersWithRecords(services.store, resource);
  const existing = new Set(stored.flatMap(({ member, record }) => (record?.revision ? member.name : [])));
  const declared =
    goal.kind === 'remove' ? [] : membersOf({ name, connection }, properties, needsOfAll(services.types, properties));
  const names = new Set(declared.map((member) => member.name));
  const isChosen = chooser(declared, options.only);
  const removal = goal.kind === 'remove' && goal.retain ? 'release' : 'delete';
  return [
    ...declared.map((member): PlannedMember => {
      const action = existing.has(member.name) ? 'update' : 'create';
      return { ...member, action, leftOut: !isChosen(member) || undefined };
    }),
    ...stored
      .filter(({ member }) => !names.has(member.name))
      .map(
        ({ member }): PlannedMember => ({ ...member, removed: true, action: removal, leftOut: options.only && true }),
      ),
  ];
}

/** Connections and keys narrow each other: `staging` and `dns` choose dns on staging. */
function chooser(members: Member[], only: string[] = []): (member: Member) => boolean {
  const [connections, keys] = [new Set(members.map((one) => one.connection)), new Set(members.map((one) => one.key))];
  const refusal = (cause: string) => new DavitError('InvalidRequest', `only (--only): ${cause}`);
  for (const name of only) {
    if (connections.has(name) && keys.has(name)) throw refusal(`${name} is both a connection and a member's key.`);
    if (connections.has(name) || keys.has(name)) continue;
    throw refusal(`the group has no connection or member ${name}. It has ${someOf([...connections, ...keys], 30)}.`);
  }
  const passes = (known: Set<string>, name: string) => only.includes(name) || !only.some((one) => known.has(one));
  const isChosen = ({ connection, key }: Member) => passes(connections, connection) && passes(keys, key);
  if (members.length > 0 && !members.some(isChosen)) throw refusal('none of these members is on these connections.');
  return isChosen;
}
