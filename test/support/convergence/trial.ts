import { expect } from 'vitest';
import { manifest } from '../davit.ts';
import { paths, widgetDefinition } from '../objects.ts';
import { succeeds } from '../outcomes.ts';
import { choicesFor } from './choices.ts';
import { kinds, widgetSchema } from './kinds.ts';

const textOf = (objects) => objects.map((object) => JSON.stringify(object)).join('\n');

const withKubectl =
  (...args: string[]) =>
  ({ cluster, namespace }, objects) =>
    cluster.kubectl([...args, '--validate=false', '-n', namespace, '-f', '-'], textOf(objects));

/** Server-side kubectl refuses a null in a custom resource, which the others drop. */
const withoutNulls = (objects) => JSON.parse(JSON.stringify(objects, (_key, value) => value ?? undefined));

const posting = ({ cluster, namespace }, objects) =>
  Promise.all(objects.map(async (object) => cluster.post(await cluster.collectionOf(object, namespace), object)));

/** The ways in which objects come to exist. */
export const makers = {
  Davit: ({ apply }, objects) => apply(objects),
  'client-side kubectl': withKubectl('apply'),
  'server-side kubectl': (world, objects) => withKubectl('apply', '--server-side')(world, withoutNulls(objects)),
  'another applier': (world, objects) =>
    withKubectl('apply', '--server-side', '--field-manager=helm')(world, withoutNulls(objects)),
  'a plain POST': posting,
  async 'nobody on record'(world, objects) {
    await posting(world, objects);
    const { cluster, namespace } = world;
    const forget = async (object) =>
      cluster.patch(`${await cluster.collectionOf(object, namespace)}/${object.metadata.name}`, {
        metadata: { managedFields: [{}] },
      });
    await Promise.all(objects.map(forget));
  },
};

function declarations(label: string, count: number, side: 'before' | 'after') {
  return Object.entries(kinds).flatMap(([type, contentFrom]) => {
    const [apiVersion, kind] = type.split(' ');
    return Array.from({ length: count }, (_item, index) => {
      const name = `${kind.toLowerCase()}-${index}`;
      const choices = choicesFor(`${label} ${name}`, side);
      const labels = choices.maybe('labels', { team: 'a' }, { team: 'b', 'app.kubernetes.io/name': 'c' });
      const metadata = { name, labels, annotations: choices.maybe('annotations', { note: 'a' }) };
      return JSON.parse(JSON.stringify({ apiVersion, kind, metadata, ...contentFrom(choices) }));
    });
  });
}

const bookkeeping =
  /^(davit\/mark|kubectl\.kubernetes\.io\/last-applied|deployment\.kubernetes\.io|deprecated\.daemon)/;

/** An object's content. Of what the server allocates, only its presence counts. Nobody owns an empty list, so it stays. */
function contentOf({ metadata: { labels, annotations = {} }, status: _status, ...content }) {
  const notes = Object.entries(annotations).filter(([key]) => !bookkeeping.test(key));
  const allocated = /^(clusterIPs?|nodePort|healthCheckNodePort)$/;
  const isEmptyList = (key: string, value) =>
    /^(parts|tags|c)$/.test(key) && Array.isArray(value) && value.length === 0;
  const text = JSON.stringify(content, (key, value) =>
    allocated.test(key) ? 'allocated' : isEmptyList(key, value) ? undefined : value,
  );
  return { ...JSON.parse(text), labels, annotations: Object.fromEntries(notes) };
}

export async function defineWidgets(cluster): Promise<void> {
  const definition = widgetDefinition('converging.test', { schema: widgetSchema });
  await cluster.send('POST', paths.definition('').replace(/\/widgets\.$/, ''), definition);
  await cluster.kubectl(['wait', '--for=condition=Established', `crd/${definition.metadata.name}`]);
}

/**
 * Has `maker` make `count` objects of each kind, and Davit change each to another declaration. With `first`, Davit
 * adopts or imports them as they are before it does. Each must end as the server would make that declaration afresh.
 */
export async function expectConvergence({ cluster, davit }, { maker, first = '', count }): Promise<void> {
  const [namespace, empty] = await Promise.all([cluster.namespace(), cluster.namespace()]);
  const [before, after] = (['before', 'after'] as const).map((side) => declarations(maker + first, count, side));
  const resource = (objects) => manifest(objects, { namespace, wait: false, adopt: true });
  const apply = (objects) => succeeds(davit.apply(namespace, resource(objects)));
  const idOf = ({ apiVersion, kind, metadata }) =>
    [apiVersion === 'v1' ? '_' : apiVersion.split('/')[0], kind, namespace, metadata.name].join('/');

  await makers[maker]({ cluster, namespace, apply }, before);
  if (first === 'adopt') await apply(before);
  if (first === 'import') {
    const request = { type: 'kubernetes_manifest', ids: before.map(idOf), options: { wait: false } };
    await succeeds(davit.import(namespace, request));
  }
  await apply(after);

  for (const [index, object] of after.entries()) {
    const fresh = await cluster.post(`${await cluster.collectionOf(object, empty)}?dryRun=All`, object);
    const story = `${JSON.stringify(before[index])}\nthen ${JSON.stringify(object)}`;
    expect(contentOf(await cluster.find(object, namespace)), story).toEqual(contentOf(fresh));
  }
  const { changes } = await succeeds(davit.refresh(namespace));
  expect(changes.filter(({ action }) => action !== 'unchanged')).toEqual([]);
  await succeeds(davit.delete(namespace));
}
