import type { IChainable } from 'aws-cdk-lib/aws-stepfunctions';
import { isLeft, isUnplanned, type States } from './states.ts';

/**
 * Any operation on a group. Each task starts ordinary operations on members, in executions of their own, and reports
 * how many members of the current wave are left. A plan and a refresh end after "Plan Members".
 */
export function rollOut(states: States<'group'>): IChainable {
  const plan = states.task('Plan Members', 'group');

  states.whatIsLeft([
    { when: isUnplanned, run: plan, wait: 'Wait for Plans' },
    { when: isLeft('toUpdate'), run: states.task('Apply Wave', 'group'), wait: 'Wait for Members' },
    { when: isLeft('notReady'), run: states.task('Check Health', 'group'), wait: 'Soak' },
    { when: isLeft('toDelete'), run: states.task('Delete Members', 'group'), wait: 'Wait Until Gone' },
  ]);

  states.finish.next(states.ending('Outcome?'));
  return plan;
}
