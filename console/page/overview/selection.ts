// Which resources the overview lists, and in which order.
import type { ResourceSummary } from '../../../shared/model/resource.ts';
import type { State } from '../parts/badge.tsx';
import { matches } from '../parts/filters.tsx';
import { isGroup } from '../parts/resource-state.tsx';
import { isBusy } from '../queries.ts';

/** The states that the overview counts and filters by, worst first. A resource can be in several. */
export const states = {
  degraded: ({ health }) => health.state === 'degraded',
  failed: ({ status }) => status === 'failed',
  unknown: ({ health }) => health.state === 'unknown',
  drifted: ({ drift }) => Boolean(drift?.objects),
  progressing: (resource) => resource.health.state === 'progressing' || isBusy(resource),
  suspended: ({ suspended }) => suspended !== null,
  healthy: ({ health }) => health.state === 'healthy',
} satisfies Partial<Record<State, (resource: ResourceSummary) => boolean>>;

const tests = new Map<string, (resource: ResourceSummary) => boolean>(Object.entries(states));

interface Selection {
  search: string;
  state: string;
  connection: string;
  type: string;
}

function passes(resource: ResourceSummary, { search, state, connection, type }: Selection): boolean {
  const { name, chart, health } = resource;
  return (
    (tests.get(state)?.(resource) ?? true) &&
    [resource.connection, ''].includes(connection) &&
    [resource.type, ''].includes(type) &&
    matches(search, [name, resource.connection, resource.type, chart?.name, chart?.version, health.reason])
  );
}

/** Trouble comes first. Without a filter, a group's grid stands for its members, and the group ranks as the worst of them. */
export function select(resources: ResourceSummary[], selection: Selection): ResourceSummary[] {
  const isFiltered = Object.values(selection).some(Boolean);
  const groups = new Set(isFiltered ? [] : resources.filter(isGroup).map(({ name }) => name));
  const rowOf = ({ name, group }: ResourceSummary) => (group && groups.has(group) ? group : name);
  const inOrder = [...tests.values()];
  const ranks = new Map<string, number>();
  for (const resource of resources) {
    const rank = inOrder.findIndex((test) => test(resource));
    ranks.set(rowOf(resource), Math.min(rank, ranks.get(rowOf(resource)) ?? rank));
  }
  return resources
    .filter((resource) => rowOf(resource) === resource.name && passes(resource, selection))
    .sort((a, b) => (ranks.get(a.name) ?? 0) - (ranks.get(b.name) ?? 0));
}
