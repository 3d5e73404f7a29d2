import type { Judgement } from './judgement.ts';

/** Declared objects that a replacement takes along have to be made again. */
export function withCollateral(judgements: Judgement[]): Judgement[] {
  const causes = new Map(
    judgements.flatMap(({ task, casualties = [] }) =>
      task.action === 'replace' ? casualties.map(({ id }): [string, string] => [id, task.id]) : [],
    ),
  );
  return judgements.map((judgement) => {
    const { task, change } = judgement;
    const cause = causes.get(task.id);
    if (!cause || cause === task.id || task.digest === undefined) return judgement;
    return {
      task: { ...task, action: 'replace', collateral: true, goesWith: cause },
      change: { ...change, action: 'replace', note: `It goes along with ${cause}, and is made again.` },
    };
  });
}
