import type { IChainable } from 'aws-cdk-lib/aws-stepfunctions';
import { isLeft, isUnplanned, type States } from './states.ts';

/**
 * A plan, a refresh or an import, none of which changes an object's content. A plan ends after Plan. A refresh goes on
 * to read the objects' outputs, and an import to set Davit's mark on them. "Run Hooks" is where the import of a Helm
 * release removes Helm's records.
 */
export function inspect(states: States): IChainable {
  const plan = states.task('Plan', 'plan');

  states.whatIsLeft([
    { when: isUnplanned, run: plan, wait: 'Wait to Plan' },
    { when: isLeft('toUpdate'), run: states.task('Import', 'update'), wait: 'Wait to Import' },
    { when: isLeft('notReady'), run: states.task('Read', 'read'), wait: 'Wait to Read' },
    { when: isLeft('toRunHooks'), run: states.task('Run Hooks', 'create'), wait: 'Wait for Hook' },
  ]);

  states.finish.next(states.ending('Outcome?'));
  return plan;
}
