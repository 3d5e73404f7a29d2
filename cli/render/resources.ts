// The listings of resources and of connections.
import type { ConnectionSummary } from '../../shared/client/index.ts';
import { count } from '../../shared/model/errors.ts';
import type { Chart, Drift, ResourceSummary, Suspension } from '../../shared/model/resource.ts';
import type { Palette } from '../terminal/output.ts';
import { renderListing, time } from './listing.ts';

/** The group's schema has this name too, but importing that would load zod. */
export const isGroup = (type: unknown): boolean => type === 'davit_group';

export function describeStatus({ status, deleteUnfinished }: ResourceSummary): string {
  return deleteUnfinished && status !== 'deleting' ? `${status} (delete unfinished)` : status;
}

export function describeDrift(drift: Drift | null, type?: string): string {
  if (!drift) return '-';
  return drift.objects === 0 ? 'none' : count(drift.objects, isGroup(type) ? 'member' : 'object');
}

export function describeChart({ name, version }: Chart): string {
  return `${name} ${version}`;
}

function suspensionCell(suspended: Suspension | null): string {
  if (!suspended) return '-';
  return suspended.until ? `until ${time(suspended.until)}` : 'yes';
}

export function renderResources(resources: ResourceSummary[], palette: Palette): string[] {
  const header = 'NAME TYPE CONNECTION STATUS OBJECTS HEALTH DRIFT REVISION SUSPENDED UPDATED'.split(' ');
  const hasCharts = resources.some(({ chart }) => chart);
  const rows = resources.map((resource) => [
    resource.name,
    resource.type,
    resource.connection || '-',
    describeStatus(resource),
    isGroup(resource.type) ? count(resource.objectCount, 'member') : String(resource.objectCount),
    resource.health.state,
    describeDrift(resource.drift, resource.type),
    String(resource.revision ?? '-'),
    suspensionCell(resource.suspended),
    time(resource.updatedAt),
    ...(hasCharts ? [resource.chart ? describeChart(resource.chart) : '-'] : []),
  ]);
  return renderListing(hasCharts ? [...header, 'CHART'] : header, rows, palette);
}

export function renderConnections(connections: ConnectionSummary[], palette: Palette): string[] {
  const rows = connections.map(({ name, provider, lastContact }) => [name, provider, time(lastContact ?? 'never')]);
  return renderListing(['NAME', 'PROVIDER', 'LAST CONTACT'], rows, palette);
}
