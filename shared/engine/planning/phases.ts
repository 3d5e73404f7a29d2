import type { Action } from '../../model/operation.ts';
import type { Options } from '../../model/options.ts';
import type { Phase, Task, Work } from '../../model/plan.ts';

/** Puts tasks in the order in which they run. A phase with nothing to do is left out. */
export function phasesOf(action: Action, tasks: Task[], { wait = true, pruneFirst }: Options): Phase[] {
  const phase = (work: Work, wanted: (task: Task) => unknown): Phase[] => {
    const indexes = tasks.flatMap((task, index) => (wanted(task) ? index : []));
    return indexes.length > 0 ? [{ work, tasks: indexes }] : [];
  };
  if (action === 'plan') return [];
  if (action === 'refresh') return phase('outputs', (task) => task.polled && task.live.state === 'present');
  if (action === 'import') return phase('annex', (task) => task.action === 'adopt');

  const written = new Map(tasks.filter(({ digest }) => digest !== undefined).map(({ id, stage }) => [id, stage]));
  // A half stage puts an object after what enables it, such as a quota in its own stage or a policy in a later one.
  const stageOf = ({ stage, enabledBy = [] }: Task) =>
    Math.max(stage, ...enabledBy.map((id) => (written.get(id) ?? -Infinity) + 0.5));
  const stages = [...new Set(tasks.map(stageOf))].sort((a, b) => a - b);
  const within =
    (stage: number, ...actions: Task['action'][]) =>
    (task: Task) =>
      stageOf(task) === stage && actions.includes(task.action);

  const writes = stages.flatMap((stage) => {
    const cleared = (task: Task) => within(stage, 'replace')(task) && !task.collateral;
    return [
      // Create waits for each old object by itself, so that one that lingers keeps no other from coming back.
      ...phase('clear', cleared),
      ...phase('create', within(stage, 'create', 'replace')),
      ...phase('update', within(stage, 'update', 'adopt')),
    ];
  });
  const removals = stages
    .toReversed()
    .flatMap((stage) => [
      ...phase('remove', within(stage, 'delete', 'release')),
      ...phase('gone', within(stage, 'delete')),
    ]);
  const ready = phase('ready', (task) => task.polled && (wait || task.awaited));
  const applying = [...writes, ...ready, ...phase('readings', (task) => task.readings)];
  return pruneFirst ? [...removals, ...applying] : [...applying, ...removals];
}
