import type { ComponentType } from 'react';
import { Link } from 'wouter';
import type { StoredResource } from '../../../shared/client/index.ts';
import { ResourceActions } from '../actions/resource-actions.tsx';
import { resourceAddress } from '../addresses.ts';
import { Heading, trailTo } from '../parts/heading.tsx';
import { Loaded } from '../parts/loaded.tsx';
import { GroupGrid } from '../parts/member-grid.tsx';
import { Empty, Notice } from '../parts/notice.tsx';
import { ResourceState } from '../parts/resource-state.tsx';
import { useResource } from '../queries.ts';
import { Drift } from './drift.tsx';
import { History } from './history.tsx';
import { Objects } from './objects.tsx';
import { Declaration, Outputs } from './properties.tsx';
import { Revisions } from './revisions.tsx';
import { Status } from './status.tsx';

interface Props {
  resource: StoredResource;
}

const Contents = ({ resource }: Props) =>
  resource.members ? <GroupGrid group={resource} /> : <Objects resource={resource} />;

/** Each tab's part of the address, its label and its view. */
const tabs: [string, string, ComponentType<Props>][] = [
  ['', 'Objects', Contents],
  ['drift', 'Drift', Drift],
  ['outputs', 'Outputs', Outputs],
  ['history', 'History', ({ resource }) => <History name={resource.name} />],
  ['revisions', 'Revisions', Revisions],
  ['declaration', 'Declaration', Declaration],
];

export function ResourceView({ name, tab = '' }: { name: string; tab?: string }) {
  const reading = useResource(name);
  return (
    <>
      <Heading title={name} trail={trailTo(name).slice(0, -1)} />
      {reading.error?.code === 'NotFound' ? (
        <>
          <Notice tone="quiet" title="There is no such resource">
            <p>It was deleted, or has never been applied. Its operations and plans stay for 30 days.</p>
          </Notice>
          <History name={name} />
        </>
      ) : (
        <Loaded reading={reading} what="the resource">
          {(resource) => <Details resource={resource} tab={tab} />}
        </Loaded>
      )}
    </>
  );
}

function Details({ resource, tab }: Props & { tab: string }) {
  const View = tabs.find(([path]) => path === tab)?.[2];
  const counts = new Map([
    ['', resource.objectCount],
    ['drift', resource.drift?.objects],
  ]);
  return (
    <>
      <div className="toolbar spread">
        <ResourceState resource={resource} />
        <ResourceActions resource={resource} />
      </div>
      <Status resource={resource} />
      <nav className="tabs" aria-label="Views of the resource">
        {tabs.map(([path, label]) => (
          <Link key={path} href={resourceAddress(resource.name, path)} aria-current={path === tab ? 'page' : undefined}>
            {path === '' && resource.members ? 'Members' : label}{' '}
            {Boolean(counts.get(path)) && <small>{counts.get(path)}</small>}
          </Link>
        ))}
      </nav>
      {View ? <View resource={resource} /> : <Empty title="There is no such view. Choose one above." />}
    </>
  );
}
