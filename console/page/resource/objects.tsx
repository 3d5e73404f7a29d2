// A resource's objects, the worst first, and what is declared of the chosen one.
import { ChevronDown, ChevronRight } from 'lucide-react';
import { useMemo } from 'react';
import type { StoredResource } from '../../../shared/client/index.ts';
import { objectName } from '../../../shared/display/kubectl-names.ts';
import { healthStates } from '../../../shared/model/health.ts';
import type { ResourceObject } from '../../../shared/model/resource.ts';
import { useParameter } from '../addresses.ts';
import { Badge } from '../parts/badge.tsx';
import { matches, SearchBox } from '../parts/filters.tsx';
import { Yaml } from '../parts/lines.tsx';
import { Loaded } from '../parts/loaded.tsx';
import { LongTable } from '../parts/long-list.tsx';
import { Empty } from '../parts/notice.tsx';
import { ObjectName, Text } from '../parts/text.tsx';
import { useDeclared } from '../queries.ts';

const badness = ({ health }: ResourceObject) => healthStates.indexOf(health.state);

export function Objects({ resource }: { resource: StoredResource }) {
  const [[search], [chosen, choose]] = [useParameter('search'), useParameter('object')];
  const objects = useMemo(
    () =>
      resource.objects
        .filter(({ id, health }) => !search || matches(search, [id, objectName(id), health.state, health.reason]))
        .sort((a, b) => badness(b) - badness(a)),
    [resource.objects, search],
  );
  if (resource.objects.length === 0) return <Empty title="No objects have been written. The history says why." />;
  return (
    <>
      <div className="toolbar">
        <SearchBox label="Search objects" />
      </div>
      {objects.length === 0 ? (
        <Empty title="No object matches the search" />
      ) : (
        <LongTable
          label="Objects"
          items={objects}
          keyOf={({ id }) => id}
          columns={[['Object'], ['Health', 'half']]}
          startAt={chosen}
        >
          {(object) => (
            <>
              <ObjectRow
                object={object}
                resource={resource.name}
                isOpen={object.id === chosen}
                toggle={() => choose(object.id === chosen ? '' : object.id)}
              />
              {object.id === chosen && <DeclaredRow resource={resource} id={chosen} />}
            </>
          )}
        </LongTable>
      )}
    </>
  );
}

interface RowProps {
  object: ResourceObject;
  resource: string;
  isOpen: boolean;
  toggle(): void;
}

function ObjectRow({ object: { id, health, holder, keptBecause }, resource, isOpen, toggle }: RowProps) {
  return (
    <tr>
      <th scope="row">
        <button type="button" className="summary" aria-expanded={isOpen} onClick={toggle}>
          {isOpen ? <ChevronDown aria-hidden /> : <ChevronRight aria-hidden />}
          <ObjectName id={id} />
        </button>
        {holder && holder !== resource && <small>It has the content that {holder} declares.</small>}
        {keptBecause && (
          <small>
            Stays after a delete. <Text>{keptBecause}</Text>
          </small>
        )}
      </th>
      <td>
        <Badge state={health.state} /> <Text>{health.reason}</Text>
      </td>
    </tr>
  );
}

function DeclaredRow({ resource: { name, revision }, id }: { resource: StoredResource; id: string }) {
  const reading = useDeclared(name, id, revision);
  return (
    <tr className="continued">
      <td colSpan={2}>
        {reading.error?.code === 'NotFound' ? (
          <p className="aside">
            Revision {revision} has no manifest for it. Davit made it for a chart, or has yet to prune it.
          </p>
        ) : (
          <Loaded reading={reading} what="the declared content">
            {({ content }) => <Yaml value={content} />}
          </Loaded>
        )}
      </td>
    </tr>
  );
}
