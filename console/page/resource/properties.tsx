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

/** The options, and the properties of the revision that the parameter `revision` names, or else of the current one. */
export function Declaration({ resource: { name, options, revision: current } }: { resource: StoredResource }) {
  const revision = Number(useParameter('revision')[0] || current);
  if (Number.isNaN(revision)) return <Empty title="There is no such revision. Choose one under Revisions." />;
  if (!revision) return <Empty title="Nothing is declared until the first plan has passed" />;
  return (
    <>
      {revision === current && Object.keys(options).length > 0 && (
        <>
          <h2>Options</h2>
          <Yaml value={options as JsonObject} />
        </>
      )}
      <h2>Properties of revision {revision}</h2>
      <Revision name={name} revision={revision} />
    </>
  );
}

function Revision({ name, revision }: { name: string; revision: number }) {
  return (
    <Loaded reading={useRevision(name, revision)} what="the revision">
      {({ properties }) => <Properties properties={properties} />}
    </Loaded>
  );
}

function Properties({ properties }: { properties: object | null }) {
  const readable = useMemo(() => properties && withReadableManifests(properties as JsonObject), [properties]);
  if (!readable)
    return <Empty title="The properties are too large to show whole. The first view has each object's manifest." />;
  return <Yaml value={readable} />;
}
