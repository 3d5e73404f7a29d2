import type { IChainable } from 'aws-cdk-lib/aws-stepfunctions';
import { isLeft, isUnplanned, outcomeIs, type States } from './states.ts';

/**
 * A delete, which is a run towards no revision. Plan stores the stages in the reverse of the order in which they were
 * written. Each stage's objects are deleted, and read until they are gone, before the next stage begins. A chart's
 * hooks come before and after.
 */
export function deleteThenWait(states: States): IChainable {
  const plan = states.task('Plan', 'plan');

  states.whatIsLeft([
    { when: isUnplanned, run: plan, wait: 'Wait to Plan' },
    { when: isLeft('toDelete'), run: states.task('Delete', 'delete'), wait: 'Wait to Delete' },
    { when: isLeft('notGone'), run: states.task('Read', 'read'), wait: 'Wait Until Gone' },
    { when: isLeft('toRunHooks'), run: states.task('Run Hooks', 'create'), wait: 'Wait for Hook' },
  ]);

  // After a failure or a cancel during a pool's drain, Finish first has the Nodes uncordoned.
  states.finish.next(states.ending('Outcome?').when(outcomeIs('uncordoning'), states.uncordon('delete')));
  return plan;
}
