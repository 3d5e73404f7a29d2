import type { IChainable } from 'aws-cdk-lib/aws-stepfunctions';
import { isLeft, isUnplanned, outcomeIs, type States } from './states.ts';

/**
 * An apply. Plan stores a list of stages, and every step ends by reporting what is left of the current stage. The first
 * rule of "What Is Left?" that holds picks the next step, so a step with nothing to do costs no transition.
 *
 * - A stage of writes has objects to delete for a replacement, to create and to update.
 * - After the last writes of each wave comes a stage of objects that are not ready.
 * - Stages of objects that are no longer declared come last, or with the option pruneFirst, first.
 * - A chart's hooks have a stage for each event: before the chart's objects, and after everything else.
 *
 * A failure or a cancel leaves nothing, and so leads to Finish. The exception: after a cancel, an object that has been
 * deleted for a replacement is still left to create.
 */
export function createThenPoll(states: States): IChainable {
  const plan = states.task('Plan', 'plan');

  states.whatIsLeft([
    { when: isUnplanned, run: plan, wait: 'Wait to Plan' },
    { when: isLeft('toDeleteReplaced'), run: states.task('Delete Replaced', 'delete'), wait: 'Wait to Delete' },
    { when: isLeft('toCreate'), run: states.task('Create', 'create'), wait: 'Wait to Create' },
    { when: isLeft('toUpdate'), run: states.task('Update', 'update'), wait: 'Wait to Update' },
    { when: isLeft('notReady'), run: states.task('Read', 'read'), wait: 'Wait Until Ready' },
    { when: isLeft('toDelete'), run: states.task('Prune', 'delete'), wait: 'Wait to Prune' },
    { when: isLeft('notGone'), run: states.task('Read Pruned', 'read'), wait: 'Wait Until Gone' },
    { when: isLeft('toRunHooks'), run: states.task('Run Hooks', 'create'), wait: 'Wait for Hook' },
  ]);

  // After a failure or a cancel during a pool's drain, Finish first has the Nodes uncordoned.
  // With onFailure: rollback, Finish turns a failed apply towards the last good revision, and the same steps run again.
  states.finish.next(
    states
      .ending('Roll Back?')
      .when(outcomeIs('uncordoning'), states.uncordon('delete'))
      .when(outcomeIs('rolling back'), plan),
  );
  return plan;
}
