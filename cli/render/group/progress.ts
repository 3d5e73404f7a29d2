// The progress of a group's operation: a line for each member if they are few, and otherwise for each connection.
import { count, someOf } from '../../../shared/model/errors.ts';
import type { Change, Waiting } from '../../../shared/model/operation.ts';
import { renderTable } from '../table.ts';
import { gather, type Member, membersOf, type Some } from './members.ts';

/** Together these fit a terminal of 24 rows. */
const most = { allMembers: 16, connections: 6, busyMembers: 10 };

const words = {
  succeeded: 'done',
  running: 'running',
  failed: 'failed',
  cancelled: 'cancelled',
  pending: 'waiting',
  skipped: 'not started',
} as const;

const wordFor = ({ status = 'pending' }: Member) => words[status];
const firstOf = (lines: string[], shown: number, noun: string) =>
  lines.length > shown ? [...lines.slice(0, shown), `and ${count(lines.length - shown, `more ${noun}`)}`] : lines;

function describeConnection(members: Some<Member>): string {
  const having = (word: string) => members.filter((member) => wordFor(member) === word).length;
  const busy = ['running', 'failed'].filter(having).map((word) => `, ${having(word)} ${word}`);
  return `${members[0].connection}: ${having('done')} of ${count(members.length, 'member')} done${busy.join('')}`;
}

function connectionLines(members: Member[]): string[] {
  const connections = gather(members, ({ connection }) => connection);
  const having = (word: string) => connections.filter((own) => own.every((member) => wordFor(member) === word));
  const [done, waiting] = [having('done'), having('waiting')];
  const busy = connections.filter((own) => !done.includes(own) && !waiting.includes(own));
  const together = (some: Some<Member>[], word: string) =>
    some.length > 0
      ? [
          `${someOf(
            some.map(([{ connection }]) => connection),
            3,
          )}: ${word}`,
        ]
      : [];
  return [
    ...together(done, 'done'),
    ...firstOf(busy.map(describeConnection), most.connections, 'connection'),
    ...together(waiting, 'waiting'),
  ];
}

/** Every member passes through these in a moment, so they would only fill a log. */
const isRoutine = ({ reason }: Waiting) => /^(Starting|Planning)(: \d+ of \d+)?$/.test(reason);

export function renderMemberProgress(changes: Change[], waitingOn: Waiting[]): string[] {
  const telling = waitingOn.filter((wait) => !isRoutine(wait));
  // While the group is planned, only the members that are being planned are known.
  if (changes.every(({ status = 'pending' }) => status === 'pending')) {
    const lines = telling.map(({ id, reason }) => `${id}: ${reason}`);
    return firstOf(lines, most.busyMembers, 'member');
  }

  // A member that waited for an output is planned in its turn, and its status says so only once it is written.
  const active = new Set(waitingOn.map(({ id }) => id));
  const members = membersOf(changes).map(
    (member): Member =>
      member.status === 'pending' && active.has(member.id) ? { ...member, status: 'running' } : member,
  );
  const reasons = new Map(telling.map(({ id, reason }) => [id, reason]));
  const stateOf = (member: Member) => [wordFor(member), reasons.get(member.id)].filter(Boolean).join(': ');
  if (members.length <= most.allMembers) {
    return renderTable(
      members.map((member) => [member.connection, member.key, stateOf(member)]),
      (cell) => cell,
    );
  }
  const busy = ['failed', 'running'].flatMap((word) => members.filter((member) => wordFor(member) === word));
  const lines = busy.map((member) => `${member.key} on ${member.connection}: ${stateOf(member)}`);
  return [...connectionLines(members), ...firstOf(lines, most.busyMembers, 'member')];
}
