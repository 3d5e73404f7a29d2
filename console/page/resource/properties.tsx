// The two views that show stored values as YAML.
import { useMemo } from 'react';
import type { StoredResource } from '../../../shared/client/index.ts';
import { withReadableManifests } from '../../../shared/display/readable-manifests.ts';
import { isObject, type JsonObject } from '../../../shared/model/json.ts';
import { useParameter } from '../addresses.ts';
import { Yaml } from '../parts/lines.tsx';
import { Loaded } from '../parts/loaded.tsx';
import { Empty } from '../parts/notice.tsx';
import { useRevision } from '../queries.ts';

export function Outputs({ resource: { outputs } }: { resource: StoredResource }) {
  // Every Kubernetes object has a UID, so the objects with more to tell come first.
  const sorted = useMemo(() => {
    const hasOnlyUid = (value: unknown) => Number(isObject(value) && Object.keys(value).join() === 'uid');
    return Object.fromEntries(Object.entries(outputs).sort(([, a], [, b]) => hasOnlyUid(a) - hasOnlyUid(b)));
  }, [outputs]);
  if (Object.keys(sorted).length === 0) return <Empty title="No outputs. They are read after an apply or a refresh." />;
  return <Yaml value={sorted} />;
}

/** The current declaration, or with the parameter `revision`, the properties of that revision. */
export function Declaration({ resource }: { resource: StoredResource }) {
  const [revision] = useParameter('revision');
  if (revision) return <EarlierProperties name={resource.name} revision={Number(revision)} />;
  return (
    <>
      <h2>Options</h2>
      {Object.keys(resource.options).length > 0 ? (
        <Yaml value={resource.options as JsonObject} />
      ) : (
        <p className="aside">None are set.</p>
      )}
      <h2>Properties</h2>
      <Properties properties={resource.properties} />
    </>
  );
}

function EarlierProperties({ name, revision }: { name: string; revision: number }) {
  return (
    <>
      <h2>Properties of revision {revision}</h2>
      <Loaded reading={useRevision(name, revision)} what="the revision">
        {({ properties }) => <Properties properties={properties} />}
      </Loaded>
    </>
  );
}

function Properties({ properties }: { properties: object | null }) {
  const readable = useMemo(() => properties && withReadableManifests(properties as JsonObject), [properties]);
  if (!readable) return <Empty title="No plan has passed yet, or the properties are too large to show whole" />;
  return <Yaml value={readable} />;
}
