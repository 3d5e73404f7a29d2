// What only a plan that a person reviews needs to show.
import pMap from 'p-map';
import type { Desired } from '../../model/remote-object.ts';
import type { Session } from '../step/session.ts';
import type { PlannedChange } from './planned-changes.ts';

/** Gives each create its content. */
export function withContents(
  { type, sensitive }: Session,
  changes: PlannedChange[],
  objects: Desired[],
): PlannedChange[] {
  const bodies = new Map(objects.map(({ id, body }) => [id, body]));
  return changes.map((one) =>
    one.change.action === 'create'
      ? { ...one, change: { ...one.change, content: type.show?.(bodies.get(one.task.id), sensitive) } }
      : one,
  );
}

/** Says of each deletion and replacement whose data it destroys, whether or not the guard asks for consent to that. */
export function withDataLoss(changes: PlannedChange[]): PlannedChange[] {
  return changes.map((one) => {
    const lost = one.losses?.filter(({ holdsData, unseen, sparedBy }) => holdsData && !unseen && !sparedBy?.length);
    return lost?.length ? { ...one, change: { ...one.change, dataLoss: [...new Set(lost.map(({ id }) => id))] } } : one;
  });
}

/** Lists under each deletion and replacement what goes along, except for what has a change of its own to say so. */
export function withListedCascades(session: Session, changes: PlannedChange[]): Promise<PlannedChange[]> {
  const { cascades } = session.type.provider;
  const listed = new Set(changes.flatMap(({ task }) => (['delete', 'replace'].includes(task.action) ? task.id : [])));

  async function withCascade(one: PlannedChange): Promise<PlannedChange> {
    if (!one.losses || !cascades) return one;
    const lost = one.losses.flatMap(({ id, unseen }) => (unseen ? [] : id));
    const inside = await cascades.contents(await session.client(), one.task.id);
    const cascade = [...new Set([...lost, ...inside])].filter((id) => !listed.has(id)).sort();
    return cascade.length > 0 ? { ...one, change: { ...one.change, cascade } } : one;
  }
  return pMap(changes, withCascade, { concurrency: 2 });
}
