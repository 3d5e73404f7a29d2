import { readFileSync, writeFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { targetKey } from '../../shared/store/targets.ts';
import { namespaceObject, paths } from '../support/objects.ts';
import { namespace } from './resources.ts';
import { fixtureFile, withTable } from './world.ts';

/** Old enough that the sweep reviews every blob, and young enough that no operation has expired. */
const ageMs = 2 * 24 * 3600 * 1000;

function aged(text: string): string {
  const seconds = Math.round((Date.now() - ageMs - JSON.parse(text).recordedAt) / 1000);
  const moved = (moment: number) => moment + seconds * 1000;
  return text
    .replace(/\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d/g, (time) =>
      new Date(moved(Date.parse(`${time}Z`))).toISOString().slice(0, 19),
    )
    .replace(/(?<=": ?)\d{13}\b/g, (moment) => String(moved(Number(moment))));
}

/** Makes an object as Davit left it, with its mark and the same owner for each field. Gives its new UID. */
async function recreate(cluster, path: string, object): Promise<string> {
  const { uid: _uid, resourceVersion: _version, managedFields, ...metadata } = object.metadata;
  await cluster.post(posix.dirname(path), { ...object, metadata });
  return (await cluster.patch(path, { metadata: { managedFields } })).metadata.uid;
}

/** Gives the target of the named resource another identity, and so another key. Format 1 has no targets. */
function withIdentity(text: string, provider: string, resource: string, id: string): string {
  const { target } = JSON.parse(JSON.parse(text).items.find(({ pk }) => pk.S === `resource#${resource}`).data.S);
  return target ? text.replaceAll(target.id, id).replaceAll(target.key, targetKey(provider, { ...target, id })) : text;
}

/**
 * Puts the fixture's objects into the cluster and its items into a data folder. Three things are rewritten, in plain
 * text only: the times, the UIDs, which an API server lets nobody choose, and the identities of the cluster and of the
 * simulated Scaleway. Whatever is encrypted stays as recorded.
 */
export async function restoreFixture(format: number, cluster, scalewayUrl: string, dataDir: string) {
  let text = aged(readFileSync(fixtureFile(format), 'utf8'));
  text = withIdentity(text, 'kubernetes', 'role', (await cluster.get(paths.namespace('kube-system'))).metadata.uid);
  text = withIdentity(text, 'scaleway', 'pool', scalewayUrl);
  await cluster.post('/api/v1/namespaces', namespaceObject(namespace));
  for (const [path, object] of Object.entries(JSON.parse(text).kubernetes)) {
    text = text.replaceAll(object.metadata.uid, await recreate(cluster, path, object));
  }

  const fixture = JSON.parse(text);
  writeFileSync(join(dataDir, 'table.key'), fixture.testKey);
  await withTable(dataDir, async (call) => {
    for (const Item of structuredClone(fixture.items)) await call('PutItem', { Item });
  });
  return fixture;
}
