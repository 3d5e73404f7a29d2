import type { Desired } from '../../model/resource-type.ts';
import type { Judgement } from './judgement.ts';

/**
 * A replacement that creates first runs as a create and a prune, so an interrupted one carries on like any other apply.
 * Here the two become one change, for readers and guards, and the prune is made to wait until the new object is ready.
 */
export function withSuccessions(judgements: Judgement[], objects: Desired[]): Judgement[] {
  const actionOf = new Map(judgements.map(({ task }) => [task.id, task.action]));
  const successors = objects.filter(
    ({ id, supersedes }) => actionOf.get(id) === 'create' && actionOf.has(supersedes?.id ?? ''),
  );
  const prunes = judgements.some(({ task }) => task.action === 'delete' && task.live.state === 'present');

  return judgements.map((judgement) => {
    const { task, change, casualties = [] } = judgement;
    const superseded = successors.find(({ supersedes }) => supersedes?.id === task.id)?.supersedes;
    if (superseded) {
      const { fields, forcedBy } = superseded;
      const note = `The new one is made first, and this one is then ${task.action === 'delete' ? 'deleted' : 'released'}.`;
      return { task, change: { id: change.id, action: 'replace', fields, forcedBy, note }, casualties };
    }
    const hidden = judgement.hidden || successors.some(({ id }) => id === task.id);
    return { ...judgement, hidden, task: task.awaited && prunes ? { ...task, awaited: 'ready' } : task };
  });
}
