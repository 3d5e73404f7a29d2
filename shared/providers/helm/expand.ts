import { DavitError } from '../../model/errors.ts';
import type { Desired } from '../../model/remote-object.ts';
import { waveBeforeHooks } from '../../model/rendering.ts';
import type { Expansion } from '../../model/resource-type.ts';
import type { Cluster } from '../kubernetes/api/cluster.ts';
import { type Declared, expandObjects } from '../kubernetes/expand.ts';
import type { KubeObject } from '../kubernetes/manifest/objects.ts';
import { identityOf, idOf } from '../kubernetes/object-id.ts';
import { optional } from '../kubernetes/readiness/look-up.ts';
import type { ReleaseProperties } from './schema.ts';
import type { ChartRender } from './stored-render.ts';

/** A release's objects are those of its stored render, with the chart's CRDs and its Namespace ahead of the hooks. */
export async function expandRelease(
  cluster: Cluster,
  { createNamespace }: ReleaseProperties,
  expansion: Expansion,
): Promise<Desired<Declared>[]> {
  const { ignore, waitFor, upgrading } = expansion;
  const render = expansion.render as ChartRender | undefined;
  if (!render) throw new DavitError('InternalFailure', 'The revision has no render.');
  const ordinary = new Set(render.objects.map(idOf));
  const namespaces = createNamespace ? await namespaceToCreate(cluster, render, expansion) : [];
  if (!createNamespace && upgrading) await warnIfNoNamespace(cluster, render);
  const shared = [...namespaces, ...render.crds].filter((object) => !ordinary.has(idOf(object)));
  // The Namespace only has to exist. Its labels and annotations are other people's.
  const unowned = namespaces
    .filter((object) => shared.includes(object))
    .flatMap(({ kind, metadata: { name } }) =>
      ['labels', 'annotations'].map((map) => ({ kind, name, path: `/metadata/${map}` })),
    );

  const objects = await expandObjects(cluster, [...shared, ...render.objects], {
    ignore: [...ignore, ...unowned],
    waitFor,
  });
  const sharedIds = new Set(shared.map(idOf));
  const early = neededByHooks(render);
  return objects.map((desired) => {
    if (!sharedIds.has(desired.id)) return early.has(desired.id) ? { ...desired, wave: waveBeforeHooks } : desired;
    const renews = upgrading && desired.body.object.kind !== 'Namespace';
    return { ...desired, wave: waveBeforeHooks, shared: renews ? 'renew' : 'follow' };
  });
}

/** A Namespace that someone else has made is left out, and so left alone. */
async function namespaceToCreate(
  cluster: Cluster,
  { namespace }: ChartRender,
  { existing }: Expansion,
): Promise<KubeObject[]> {
  // Helm gives the Namespace this label, and network policies select by it.
  const object = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace, labels: { name: namespace } } };
  if (existing.some(({ id }) => id === idOf(object))) return [object];
  return (await isMissing(cluster, object)) ? [object] : [];
}

async function isMissing(cluster: Cluster, namespace: KubeObject): Promise<boolean> {
  // A connection that may not read the Namespace could not create it either.
  const found = await optional(cluster.get(identityOf(namespace), 'metadata').then((live) => ({ live })));
  return Boolean(found && (!found.live || found.live.metadata.deletionTimestamp));
}

/** Helm fails at once. Davit waits, as another resource may be making the Namespace, and so has to say what else helps. */
async function warnIfNoNamespace(cluster: Cluster, { namespace, objects, hooks }: ChartRender): Promise<void> {
  const object = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } };
  const all = [...objects, ...hooks.map((hook) => hook.object)];
  const isNeeded =
    all.some(({ metadata }) => metadata.namespace === namespace) && !all.map(idOf).includes(idOf(object));
  if (!isNeeded || !(await isMissing(cluster, object))) return;
  cluster.warn(
    `The namespace ${namespace} does not exist, so an apply waits for it. If nothing else makes it, set createNamespace (--create-namespace).`,
  );
}

/** The ordinary objects that a hook needs before its turn: one that the chart also has as a hook, and a hook's Namespace. */
function neededByHooks({ hooks }: ChartRender): Set<string> {
  const first = hooks.filter(({ events }) => events.some((event) => /^pre-(install|upgrade|rollback)$/.test(event)));
  return new Set(first.flatMap(({ object }) => [idOf(object), `_/Namespace/_/${object.metadata.namespace}`]));
}
