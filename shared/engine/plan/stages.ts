import type { Action } from '../../model/operation.ts';
import type { Options } from '../../model/options.ts';
import type { Stage, Task } from '../../model/plan.ts';
import { waveBeforeHooks } from '../../model/rendering.ts';

/** Puts tasks in the order in which they run. A stage with nothing to do is left out. */
export function stagesOf(action: Action, tasks: Task[], { wait = true, pruneFirst }: Options): Stage[] {
  const where = (wanted: (task: Task) => unknown) => tasks.flatMap((task, index) => (wanted(task) ? index : []));
  const withWork = (stages: Stage[]) => stages.filter((stage) => Object.values(stage).flat().some(Number.isInteger));
  const hooks = (when: string) => where((task) => task.hooks?.when === when).map((index) => ({ toRunHooks: [index] }));
  if (action === 'plan') return [];
  const reading = { notReady: where(({ polled, live }) => polled && live.state === 'present') };
  if (action === 'refresh') return withWork([reading]);
  if (action === 'import')
    return withWork([{ toUpdate: where((task) => task.action === 'adopt') }, ...hooks('after'), reading]);

  const declared = new Map(tasks.filter(({ digest }) => digest !== undefined).map((task) => [task.id, task]));
  // Half a stage puts an object after what enables it, such as a quota in its own stage or a policy in a later one.
  function stageOf({ wave, stage, enabledBy = [] }: Task): number {
    const enablers = enabledBy.flatMap((id) => declared.get(id) ?? []).filter((other) => other.wave === wave);
    return Math.max(stage, ...enablers.map((other) => other.stage + 0.5));
  }
  const ascending = (numbers: number[]) => [...new Set(numbers)].sort((a, b) => a - b);

  const [early, ordinary, removals]: [Stage[], Stage[], Stage[]] = [[], [], []];
  for (const wave of ascending(tasks.map((task) => task.wave ?? 0))) {
    const writes = wave === waveBeforeHooks ? early : ordinary;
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
  const outputs = { notReady: where((task) => task.requestedOutputs), readsOutputs: true };
  const after: Stage[] = hooks('after');
  // A hook may be what gives an object its output. Otherwise nothing is pruned until the outputs are there.
  (after.length > 0 ? after : ordinary).push(outputs);
  const objects = pruneFirst ? [...removals, ...ordinary] : [...ordinary, ...removals];
  return withWork([...early, ...hooks('before'), ...objects, ...after]);
}
