// A group as a grid: a row for each key, and a column for each connection, in the order of the rollout.
import { Link } from 'wouter';
import { splitMemberName } from '../../../shared/model/names.ts';
import { isFinished, type Operation } from '../../../shared/model/operation.ts';
import type { GroupMember } from '../../../shared/model/resource.ts';
import { operationAddress, resourceAddress } from '../addresses.ts';
import { isBusy, useOperation } from '../queries.ts';
import { Badge, type State, toneOf } from './badge.tsx';
import { Reason } from './text.tsx';

export interface Cell {
  /** The member's name. */
  name: string;
  state: State;
  label?: string;
  /** Why the member is in that state, or what changes in it. */
  detail?: string | null;
  address?: string;
  wave?: number;
}

interface Props {
  label: string;
  cells: Cell[];
  /** Past this many keys, only that many are shown, those with trouble first. */
  mostKeys?: number;
}

const isWell = (cell: Cell) => ['good', 'quiet'].includes(toneOf(cell.state));

export function MemberGrid({ label, cells, mostKeys = Number.POSITIVE_INFINITY }: Props) {
  const rows = new Map<string, Map<string, Cell>>();
  const waves = new Map<string, number | undefined>();
  for (const cell of cells.toSorted((a, b) => (a.wave ?? 0) - (b.wave ?? 0))) {
    const { key = cell.name, connection = '' } = splitMemberName(cell.name) ?? {};
    rows.set(key, (rows.get(key) ?? new Map<string, Cell>()).set(connection, cell));
    if (!waves.has(connection)) waves.set(connection, cell.wave);
  }
  const wellness = (row: Map<string, Cell>) => Number(rows.size > mostKeys && [...row.values()].every(isWell));
  const shown = [...rows].sort(([, a], [, b]) => wellness(a) - wellness(b)).slice(0, mostKeys);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a wide grid scrolls sideways, and the keyboard must reach that.
    <section className="grid" aria-label={label} tabIndex={0}>
      <table>
        <thead>
          <tr>
            <th scope="col">Member</th>
            {[...waves].map(([connection, wave]) => (
              <th key={connection} scope="col">
                {connection} {wave && <small>wave {wave}</small>}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {shown.map(([key, row]) => (
            <tr key={key}>
              <th scope="row">{key}</th>
              {[...waves.keys()].map((connection) => (
                <GridCell key={connection} cell={row.get(connection)} />
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {shown.length < rows.size && <p className="aside">The group's own page has {rows.size - shown.length} more.</p>}
    </section>
  );
}

function GridCell({ cell }: { cell: Cell | undefined }) {
  if (!cell) return <td className="aside">not on this connection</td>;
  const { name, state, label = state, detail, address } = cell;
  const badge = <Badge state={state} label={label} />;
  return (
    <td className={toneOf(state)}>
      {address ? (
        <Link href={address} aria-label={`${name}: ${label}`}>
          {badge}
        </Link>
      ) : (
        badge
      )}
      {detail && <Reason reason={detail} />}
    </td>
  );
}

function cellOf(
  { name, wave, status, health, drift, chart, removed, operation }: GroupMember,
  rollout?: Operation,
): Cell {
  const change = rollout?.changes.find(({ id }) => id === name);
  if (change?.status === 'pending' && change.action !== 'unchanged' && !isBusy({ status })) {
    return { name, wave, state: 'pending', label: 'waiting', address: status ? resourceAddress(name) : undefined };
  }
  if (status === null) return { name, wave, state: 'pending', label: 'not applied' };
  if (isBusy({ status })) {
    const detail = rollout?.waitingOn.find(({ id }) => id === name)?.reason;
    return { name, wave, state: status, detail, address: operationAddress(operation ?? '') };
  }
  const place = { name, wave, address: resourceAddress(name) };
  if (status === 'failed') return { ...place, state: 'failed', detail: health.reason };
  if (health.state !== 'healthy') return { ...place, state: health.state, detail: health.reason };
  const detail = removed ? 'no longer declared' : chart && `${chart.name} ${chart.version}`;
  return { ...place, state: drift?.objects ? 'drifted' : 'healthy', detail };
}

interface Group {
  name: string;
  members?: GroupMember[];
  operation: string | null;
  status: GroupMember['status'];
}

/** How a group's members are now. During a rollout, the grid also says which of them wait for their turn. */
export function GroupGrid({ group, mostKeys }: { group: Group; mostKeys?: number }) {
  const { data, error } = useOperation((isBusy(group) && group.operation) || undefined, 'poll');
  const rollout = data && !error && !isFinished(data.status) ? data : undefined;
  const cells = (group.members ?? []).map((member) => cellOf(member, rollout));
  if (cells.length === 0) return <p className="aside">The group has no members until its first plan has passed.</p>;
  return <MemberGrid label={`Members of ${group.name}`} cells={cells} mostKeys={mostKeys} />;
}
