import { describe, expect, it } from 'vitest';
import { resultOf } from '../../shared/engine/finish/finish.ts';
import {
  planned,
  shownChanges,
  withCascadedCreates,
  withCreateBeforeDelete,
} from '../../shared/engine/plan/planned-changes.ts';
import { stagesOf } from '../../shared/engine/plan/stages.ts';
import { nothingLeft, tasksLeftIn, unplanned, withTasksLeft, workKinds } from '../../shared/model/progress.ts';

const task = (action: string, id: string, more = {}) => ({
  id,
  action,
  stage: 0,
  live: { state: action === 'create' ? 'absent' : 'present' },
  digest: action === 'delete' ? undefined : 'digest',
  ...more,
});

/** Each stage as a line, such as "toCreate a b, toUpdate c". */
const order = (tasks, options = {}, action = 'apply') =>
  stagesOf(action, tasks, options).map((stage) =>
    workKinds
      .filter((work) => stage[work]?.length)
      .map((work) => [work, ...stage[work].map((index) => tasks[index].id)].join(' '))
      .join(', '),
  );

describe('the stages of a plan', () => {
  const app = task('create', 'app', { stage: 2, polled: true });
  const mixed = [
    app,
    task('update', 'map'),
    task('replace', 'job'),
    task('delete', 'ns'),
    task('delete', 'old', { stage: 2 }),
  ];

  it('write from the lowest stage up, wait, and then prune from the highest down', () => {
    expect(order(mixed)).toEqual([
      'toDeleteReplaced job, toUpdate map',
      'toCreate app',
      'notReady app',
      'toDelete old',
      'toDelete ns',
    ]);
  });

  it('prune first with pruneFirst', () => {
    expect(order([app, task('delete', 'old')], { pruneFirst: true })).toEqual([
      'toDelete old',
      'toCreate app',
      'notReady app',
    ]);
  });

  it('are none if nothing changes, and none for a plan alone', () => {
    expect([order([task('unchanged', 'map')]), order(mixed, {}, 'plan')]).toEqual([[], []]);
  });

  it('wait for an unchanged object too, unless wait is false', () => {
    const same = [task('unchanged', 'app', { polled: true })];
    expect([order(same), order(same, { wait: false })]).toEqual([['notReady app'], []]);
  });

  it('have a lower wave ready before a higher one is written, and delete waves the other way', () => {
    const tasks = [
      task('create', 'late', { wave: 1 }),
      { ...app, wave: -1 },
      task('delete', 'a', { stage: 5 }),
      task('delete', 'b', { wave: 3 }),
    ];
    expect(order(tasks)).toEqual(['toCreate app', 'notReady app', 'toCreate late', 'toDelete b', 'toDelete a']);
  });

  it('write an object after what enables it', () => {
    const tasks = [task('create', 'pod', { enabledBy: ['policy'] }), task('update', 'policy', { stage: 5 })];
    expect(order(tasks)).toEqual(['toUpdate policy', 'toCreate pod']);
  });

  it('only read in a refresh, and take over and then read in an import', () => {
    const tasks = [app, task('adopt', 'found', { polled: true })];
    expect([order(tasks, {}, 'refresh'), order(tasks, {}, 'import')]).toEqual([
      ['notReady found'],
      ['toUpdate found', 'notReady found'],
    ]);
  });
});

describe('a replacement', () => {
  it('only creates again the declared objects that it takes along', () => {
    const losses = ['kept', 'dropped'].map((id) => ({ id, holdsData: true }));
    const changes = [
      planned(task('replace', 'crd'), {}, losses),
      planned(task('unchanged', 'kept', { stage: 1 })),
      planned(task('delete', 'dropped')),
    ];
    const tasks = withCascadedCreates(changes).map((change) => change.task);
    expect(order(tasks)).toEqual(['toDeleteReplaced crd', 'toCreate kept', 'toDelete dropped']);
  });

  it('comes before the create of an object that it takes along from an earlier stage or wave', () => {
    const owner = task('replace', 'owner', { wave: 1, stage: 5 });
    const losses = [{ id: 'secret' }, { id: 'unreadable', unseen: { code: 'AccessDenied' } }];
    const changes = [
      planned(task('unchanged', 'secret')),
      planned(task('unchanged', 'unreadable')),
      planned(owner, {}, losses),
    ];
    expect(order(withCascadedCreates(changes).map((change) => change.task))).toEqual([
      'toDeleteReplaced owner, toCreate secret',
    ]);
  });

  it('that creates first shows as one change, and deletes only once the new object is ready', () => {
    const pools = [task('create', 'new', { polled: true, awaited: 'binding' }), task('delete', 'old')];
    const desired = [{ id: 'new', supersedes: { id: 'old', fields: [], forcedBy: ['nodeType'] } }];
    const changes = withCreateBeforeDelete(
      pools.map((pool) => planned(pool)),
      desired,
    );
    expect(shownChanges(changes, [])).toMatchObject([{ id: 'old', action: 'replace', forcedBy: ['nodeType'] }]);
    expect(changes[0].task.awaited).toBe('ready');
    expect(
      order(
        changes.map((change) => change.task),
        { wait: false },
      ),
    ).toEqual(['toCreate new', 'notReady new', 'toDelete old']);
  });
});

it('a second plan in one operation still shows what the first one did', () => {
  const earlier = [
    { id: 'made', action: 'create' },
    { id: 'pruned', action: 'delete' },
  ];
  const shown = shownChanges([planned(task('unchanged', 'made'))], earlier);
  expect(shown).toEqual(earlier.toReversed());
});

it('the tasks that are left survive the trip through a state machine', () => {
  const sent = withTasksLeft(nothingLeft({ operation: 'op' }), { toCreate: [0, 7, 8, 4999], notGone: [3] });
  const received = JSON.parse(JSON.stringify(sent));
  expect(received.left).toMatchObject({ toCreate: 4, toUpdate: 0, notGone: 1 });
  expect([...tasksLeftIn(received).toCreate]).toEqual([0, 7, 8, 4999]);
});

it('an operation succeeds only if it was planned and has nothing left', () => {
  const ended = nothingLeft({ operation: 'op' });
  const endings = [ended, unplanned(ended), withTasksLeft(ended, { toCreate: [0] })];
  expect(endings.map((progress) => resultOf(progress).status)).toEqual(['succeeded', 'failed', 'failed']);
});
