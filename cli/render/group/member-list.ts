// A group's members, as `davit get` shows them.

import { printable } from '../../../shared/display/printable.ts';
import { count } from '../../../shared/model/errors.ts';
import { healthStates } from '../../../shared/model/health.ts';
import type { GroupMember } from '../../../shared/model/resource.ts';
import type { Palette } from '../../terminal/output.ts';
import { paintState, renderListing } from '../listing.ts';
import { describeChart, describeDrift } from '../resources.ts';
import { gather, type Some } from './members.ts';

/** A group with more members than this gets a row for each connection. */
const mostRows = 50;
const troublesShown = 20;

const statusOf = ({ status, removed }: GroupMember) => `${status ?? 'not applied'}${removed ? ' (to delete)' : ''}`;
const healthOf = ({ status, health }: GroupMember) => (status ? health.state : '-');

function memberTable(members: GroupMember[], palette: Palette): string[] {
  const header = 'WAVE CONNECTION MEMBER TYPE STATUS OBJECTS HEALTH DRIFT'.split(' ');
  const hasCharts = members.some(({ chart }) => chart);
  const rows = members.map((member) => [
    member.removed ? '-' : String(member.wave),
    member.connection,
    member.key,
    member.type,
    statusOf(member),
    String(member.objectCount),
    healthOf(member),
    describeDrift(member.drift),
    ...(hasCharts ? [member.chart ? describeChart(member.chart) : '-'] : []),
  ]);
  return renderListing(hasCharts ? [...header, 'CHART'] : header, rows, palette);
}

function connectionRow(members: Some<GroupMember>): string[] {
  const statuses = gather(members, statusOf).map((alike) => `${alike.length} ${statusOf(alike[0])}`);
  const worst = healthStates.findLast((state) => members.some((member) => healthOf(member) === state));
  const drifted = members.filter(({ drift }) => drift?.objects).length;
  const drift = drifted > 0 ? count(drifted, 'member') : members.some((member) => member.drift) ? 'none' : '-';
  const [{ wave, connection }] = members;
  return [
    members.every(({ removed }) => removed) ? '-' : String(wave),
    connection,
    statuses.join(', '),
    worst ?? '-',
    drift,
  ];
}

function troubleOf({ status, health, drift, operation }: GroupMember): string[] {
  const unhealthy = status && health.state !== 'healthy' && health.checkedAt !== null;
  return [
    ...(status === 'failed' ? [`failed: see "davit watch ${operation}"`] : []),
    ...(unhealthy ? [`${health.state}${health.reason ? `: ${health.reason}` : ''}`] : []),
    ...(drift?.objects ? [`drifted in ${describeDrift(drift)}: see "davit watch ${drift.operation}"`] : []),
  ];
}

function renderTroubles(members: GroupMember[], palette: Palette): string[] {
  const troubled = members.filter((member) => troubleOf(member).length > 0);
  if (troubled.length === 0) return [];
  // Failures come first, so that many drifted members cannot hide one.
  const isBroken = ({ status, health }: GroupMember) => Number(status === 'failed' || health.state === 'degraded');
  const shown = troubled.toSorted((a, b) => isBroken(b) - isBroken(a)).slice(0, troublesShown);
  return [
    '',
    palette.bold(`In trouble (${troubled.length})`),
    ...shown.flatMap((member) => [
      `  ${printable(member.name)}`,
      ...troubleOf(member).map((trouble) => `    ${paintState(printable(trouble), palette)}`),
    ]),
    ...(troubled.length > shown.length ? [`  and ${troubled.length - shown.length} more`] : []),
  ];
}

export function renderMemberList(group: string, members: GroupMember[], palette: Palette): string[] {
  const byConnection = gather(members, ({ connection }) => connection);
  const fits = members.length <= mostRows;
  const table = fits
    ? memberTable(byConnection.flat(), palette)
    : renderListing(['WAVE', 'CONNECTION', 'MEMBERS', 'HEALTH', 'DRIFT'], byConnection.map(connectionRow), palette);
  const [first] = members;
  const next = fits
    ? `To see a member's objects: davit get ${first?.name}`
    : `To list a connection's members: davit list --prefix ${group}:${first?.connection}:`;
  if (!first) return [];
  return [...table.map((row) => `  ${row}`), ...renderTroubles(members, palette), '', palette.dim(printable(next))];
}
