import { Link } from 'wouter';
import { printable } from '../../../shared/display/printable.ts';
import type { ResourceSummary } from '../../../shared/model/resource.ts';
import { resourceAddress } from '../addresses.ts';
import { Badge } from '../parts/badge.tsx';
import { Loaded } from '../parts/loaded.tsx';
import { LongTable } from '../parts/long-list.tsx';
import { GroupGrid } from '../parts/member-grid.tsx';
import { countIn, isGroup, ResourceState } from '../parts/resource-state.tsx';
import { OperationLink, Reason } from '../parts/text.tsx';
import { Time } from '../parts/time.tsx';
import { useResource } from '../queries.ts';

export function ResourceTable({ resources }: { resources: ResourceSummary[] }) {
  return (
    <div className="resources">
      {' '}
      <LongTable
        label="Resources"
        items={resources}
        keyOf={({ name }) => name}
        columns={[
          ['Resource'],
          ['Health', 'wide'],
          ['Drift', 'slim'],
          ['Connection', 'slim'],
          ['Last change', 'medium'],
        ]}
      >
        {(resource) => (
          <>
            <ResourceRow resource={resource} />
            {isGroup(resource) && <MembersRow name={resource.name} />}
          </>
        )}
      </LongTable>
    </div>
  );
}

function ResourceRow({ resource }: { resource: ResourceSummary }) {
  const { name, type, chart, health, drift, connection, objectCount, operation, updatedAt, revision } = resource;
  const changed = <Time at={updatedAt} />;
  return (
    <tr>
      <th scope="row">
        <Link href={resourceAddress(name)}>{name}</Link>
        <small>
          {chart ? printable(`chart ${chart.name} ${chart.version}`) : type} · {countIn(resource, objectCount)}
        </small>
      </th>
      <td>
        <ResourceState resource={resource} />
        {health.reason && <Reason reason={health.reason} />}
      </td>
      <td data-label="Drift">
        {drift?.objects ? (
          <Link
            href={resourceAddress(name, 'drift')}
            aria-label={`Drift of ${name}: ${countIn(resource, drift.objects)}`}
          >
            <Badge state="drifted" label={countIn(resource, drift.objects)} />
          </Link>
        ) : (
          <span className="aside">{drift ? 'none' : 'not checked'}</span>
        )}
      </td>
      <td data-label="Connection">{connection || <span className="aside">several</span>}</td>
      <td data-label="Last change">
        {operation ? <OperationLink id={operation}>{changed}</OperationLink> : changed}
        {revision && <small>revision {revision}</small>}
      </td>
    </tr>
  );
}

function MembersRow({ name }: { name: string }) {
  return (
    <tr className="continued">
      <td colSpan={5}>
        <Loaded reading={useResource(name)} what="the members">
          {(group) => <GroupGrid group={group} mostKeys={8} />}
        </Loaded>
      </td>
    </tr>
  );
}
