import type { Action } from '../../model/operation.ts';
import type { Options } from '../../model/options.ts';
import type { Stage, Task } from '../../model/plan.ts';

/** Puts tasks in the order in which they run. A stage with nothing to do is left out. */
export function stagesOf(action: Action, tasks: Task[], { wait = true, pruneFirst }: Options): Stage[] {
  const where = (wanted: (task: Task) => unknown) => tasks.flatMap((task, index) => (wanted(task) ? index : []));
  const withWork = (stages: Stage[]) => stages.filter((stage) => Object.values(stage).flat().some(Number.isInteger));
  if (action === 'plan') return [];
  const reading = { notReady: where(({ polled, live }) => polled && live.state === 'present') };
  if (action === 'refresh') return withWork([reading]);
  if (action === 'import') return withWork([{ toUpdate: where((task) => task.action === 'adopt') }, reading]);

  const declared = new Map(tasks.filter(({ digest }) => digest !== undefined).map((task) => [task.id, task]));
  // Half a stage puts an object after what enables it, such as a quota in its own stage or a policy in a later one.
  function stageOf({ wave, stage, enabledBy = [] }: Task): number {
    const enablers = enabledBy.flatMap((id) => declared.get(id) ?? []).filter((other) => other.wave === wave);
    return Math.max(stage, ...enablers.map((other) => other.stage + 0.5));
  }
  const ascending = (numbers: number[]) => [...new Set(numbers)].sort((a, b) => a - b);

  const [writes, removals]: [Stage[], Stage[]] = [[], []];
  for (const wave of ascending(tasks.map((task) => task.wave ?? 0))) {
    const inWave = (task: Task) => (task.wave ?? 0) === wave;
    for (const stage of ascending(tasks.filter(inWave).map(stageOf))) {
      const here = (wanted: (task: Task) => unknown) =>
        where((task) => inWave(task) && stageOf(task) === stage && wanted(task));
      writes.push({
        toDeleteReplaced: here((task) => task.action === 'replace' && !task.cascadedFrom),
        toCreate: here((task) => task.action === 'create' || task.cascadedFrom),
        toUpdate: here((task) => task.action === 'update' || task.action === 'adopt'),
      });
      removals.unshift({ toDelete: here((task) => task.action === 'delete' || task.action === 'release') });
    }
    writes.push({ notReady: where((task) => inWave(task) && task.polled && (wait || task.awaited)) });
  }
  writes.push({ notReady: where((task) => task.requestedOutputs), readsOutputs: true });
  return withWork(pruneFirst ? [...removals, ...writes] : [...writes, ...removals]);
}
