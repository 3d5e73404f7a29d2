import { useMemo } from 'react';
import { Link } from 'wouter';
import { count } from '../../../shared/model/errors.ts';
import { splitOperationId } from '../../../shared/model/names.ts';
import type { ResourceSummary } from '../../../shared/model/resource.ts';
import { useParameter } from '../addresses.ts';
import { Badge } from '../parts/badge.tsx';
import { Command } from '../parts/command.tsx';
import { Choice, SearchBox } from '../parts/filters.tsx';
import { Heading } from '../parts/heading.tsx';
import { Loaded } from '../parts/loaded.tsx';
import { Empty } from '../parts/notice.tsx';
import { OperationLink, Text } from '../parts/text.tsx';
import { useResources } from '../queries.ts';
import { ResourceTable } from './resource-table.tsx';
import { select, states } from './selection.ts';

export function Overview() {
  const [prefix] = useParameter('prefix');
  const reading = useResources(prefix);
  return (
    <>
      <Heading title="Resources">
        {reading.data && <span className="aside">{count(reading.data.length, 'resource')}</span>}
      </Heading>
      <Loaded reading={reading} what="the resources">
        {(resources) => <Resources resources={resources} />}
      </Loaded>
      {(prefix || reading.error?.code === 'AccessDenied') && <PrefixForm key={prefix} />}
    </>
  );
}

function NoResources({ prefix }: { prefix: string }) {
  if (prefix) return <Empty title="No resource's name starts with this prefix" />;
  return (
    <Empty title="No resources yet">
      <p>Apply a manifest or a chart, and it appears here.</p>
      <Command words={['davit', 'apply', 'NAME', '-f', 'FILE']} />
    </Empty>
  );
}

/** A grant for some names allows listing their prefix, and not everything. */
function PrefixForm() {
  const [prefix, setPrefix] = useParameter('prefix');
  return (
    <form className="toolbar" action={(form) => setPrefix(String(form.get('prefix')).trim())}>
      <label className="choice">
        If your grant covers a prefix, list the names that start with
        <input name="prefix" defaultValue={prefix} placeholder="shop." />
      </label>
      <button type="submit">List</button>
    </form>
  );
}

function Resources({ resources }: { resources: ResourceSummary[] }) {
  const [[search], [state, setState]] = [useParameter('search'), useParameter('state')];
  const [[connection], [type], [prefix]] = [useParameter('connection'), useParameter('type'), useParameter('prefix')];
  const listed = useMemo(
    () => select(resources, { search: search.trim(), state, connection, type }),
    [resources, search, state, connection, type],
  );
  return (
    <>
      <fieldset className="tiles" aria-label="Filter by state">
        {Object.entries(states).map(([name, test]) => {
          const { length } = resources.filter(test);
          const toggle = () => setState(state === name ? '' : name);
          return (
            <button key={name} type="button" aria-pressed={state === name} data-empty={length === 0} onClick={toggle}>
              <b>{length}</b> <Badge state={name as keyof typeof states} />
            </button>
          );
        })}
      </fieldset>
      <div className="toolbar">
        <SearchBox label="Search resources, or paste a plan's ID" />
        <Choice label="Connection" parameter="connection" values={resources.map((one) => one.connection)} />
        <Choice label="Type" parameter="type" values={resources.map((one) => one.type)} />
      </div>
      {listed.length > 0 ? (
        <ResourceTable resources={listed} />
      ) : splitOperationId(search.trim()) ? (
        <Empty title="That is an operation's ID">
          <OperationLink id={search.trim()}>
            Open <Text>{search}</Text>
          </OperationLink>
        </Empty>
      ) : resources.length === 0 ? (
        <NoResources prefix={prefix} />
      ) : (
        <Empty title="No resource matches the filters">
          <Link href={prefix ? `/?${new URLSearchParams({ prefix })}` : '/'}>Clear the filters</Link>
        </Empty>
      )}
    </>
  );
}
