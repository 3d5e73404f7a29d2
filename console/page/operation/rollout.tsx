import { type Change, describeSummary, isFinished, locks, type Operation } from '../../../shared/model/operation.ts';
import { operationAddress } from '../addresses.ts';
import { type Cell, MemberGrid } from '../parts/member-grid.tsx';

/** A member that is only updated may still delete or replace objects. */
function plannedState(action: Change['action'], summary: Change['summary']): Cell['state'] {
  if (action === 'delete' || summary?.delete || summary?.replace) return 'destructive';
  return action === 'unchanged' ? 'unchanged' : 'changing';
}

function cellOf({ id, action, status, operation, summary, note, unchecked }: Change, group: Operation): Cell {
  const waiting = group.waitingOn.find((one) => one.id === id)?.reason;
  const writes = locks(group.action);
  const counts = summary && describeSummary(summary, writes && status === 'succeeded');
  const detail = waiting ?? [counts, note, unchecked && `not checked: ${unchecked}`].filter(Boolean).join('; ');
  const cell = { name: id, detail, address: operation && operationAddress(operation) };
  if (status === 'failed' || status === 'cancelled' || status === 'running') return { ...cell, state: status };
  if (group.action === 'refresh') {
    return {
      ...cell,
      detail: '',
      ...(action === 'unchanged' ? { state: 'succeeded', label: 'no drift' } : { state: 'drifted' }),
    };
  }
  if (!writes)
    return { ...cell, state: plannedState(action, summary), label: action === 'release' ? 'let go' : action };
  if (status === 'skipped') return { ...cell, state: 'skipped', label: 'not started' };
  if (status === 'succeeded') return { ...cell, state: status };
  return waiting ? { ...cell, state: 'running' } : { ...cell, state: 'pending', label: 'waiting' };
}

/** A group's operation, member by member. */
export function Rollout({ operation }: { operation: Operation }) {
  const { changes, status, action } = operation;
  if (changes.length === 0) return null;
  const done = changes.filter((member) => member.status === 'succeeded').length;
  return (
    <>
      <h2>Members</h2>
      {locks(action) && !isFinished(status) && (
        <label className="choice">
          {done} of {changes.length} done <progress value={done} max={changes.length} />
        </label>
      )}
      <MemberGrid label="Members" cells={changes.map((change) => cellOf(change, operation))} />
    </>
  );
}
