import type { NotYet } from '../../../model/remote-object.ts';
import type { HookGroup, HookRun, ReleaseEvent } from '../../../model/rendering.ts';
import type { SensitiveRule } from '../../../model/sensitive-fields/rules.ts';
import type { Cluster } from '../../kubernetes/api/cluster.ts';
import { maskedObject } from '../../kubernetes/manifest/mask.ts';
import { idOf } from '../../kubernetes/object-id.ts';
import { type HandedBack, handBack, removeRecords } from '../records.ts';
import { type ChartRender, type Place, secretValuesIn } from '../stored-render.ts';
import { runSequence, type Sequence } from './sequence.ts';

type Body = { sequence: Sequence } | { takeOver: Place } | { handBack: HandedBack };

export function hookGroups(
  render: ChartRender,
  event: ReleaseEvent,
  letGo: string[],
  sensitive?: SensitiveRule[],
): HookGroup<Body>[] {
  const { name, namespace } = render;
  if (event === 'take-over') {
    return [{ name: "removal of Helm's records", when: 'after', hooks: [], body: { takeOver: { name, namespace } } }];
  }
  if (event === 'hand-back') {
    const { revision, metadata, config, hooks, notes } = render;
    const staying = new Set(letGo);
    const objects = render.objects.filter((object) => staying.has(idOf(object)));
    const body = { handBack: { name, namespace, revision, metadata, config, hooks, notes, objects } };
    const orWarn = `The release ${namespace}/${name} was not handed back, so Helm has no record of it.`;
    return [{ name: 'hand-back to Helm', when: 'before', hooks: [], body, orWarn }];
  }
  return [
    ...groupOf(render, `pre-${event}`, 'before', sensitive),
    ...groupOf(render, `post-${event}`, 'after', sensitive),
  ];
}

function groupOf(
  render: ChartRender,
  event: string,
  when: HookGroup['when'],
  sensitive?: SensitiveRule[],
): HookGroup<Body>[] {
  // A hook that is also an ordinary object exists already. To make it again would delete the ordinary one.
  const existing = new Set(event === 'post-delete' ? [] : render.objects.map(idOf));
  const hooks = render.hooks.filter(({ events, object }) => events.includes(event) && !existing.has(idOf(object)));
  if (hooks.length === 0) return [];
  const shown = hooks.map(({ object, weight, deletePolicies }) => ({
    event,
    id: idOf(object),
    weight,
    deletePolicies,
    content: maskedObject(object, sensitive),
  }));
  const sequence = { event, hooks, secrets: [...render.secrets, ...secretValuesIn(render, sensitive)] };
  return [{ name: `${event} hooks`, when, hooks: shown, body: { sequence } }];
}

export async function runHooks(cluster: Cluster, given: unknown, run: HookRun): Promise<NotYet | undefined> {
  const body = given as Body;
  if ('sequence' in body) return runSequence(cluster, body.sequence, run);
  await ('takeOver' in body ? removeRecords(cluster, body.takeOver) : handBack(cluster, body.handBack));
  return undefined;
}
