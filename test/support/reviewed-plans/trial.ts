// One trial: a random resource, a random plan, a disturbance, and then the apply.
import { expect } from 'vitest';
import { seeded } from '../faults/random.ts';
import { configMap } from '../objects.ts';
import { succeeds } from '../outcomes.ts';
import { disturbances } from './disturbances.ts';
import { checkDidAsShown } from './oracle.ts';
import { subjects } from './subjects.ts';

/** Has no factor in common with the number of disturbances, so a few trials spread over the list, and more cover it. */
const stride = 7;

/** Applies up to two random declarations, and plans a third, a rollback or a delete. */
async function randomPlan(davit, name: string, kind: string, subject, draw) {
  const verb = ['apply', 'apply', 'create', 'rollback', 'delete'][draw(5)];
  const applied = Array.from({ length: { create: 0, rollback: 2 }[verb] ?? 1 }, subject.declare);
  for (const declaration of applied) await succeeds(davit.apply(name, declaration));
  const declaration = { rollback: applied[0], delete: undefined, apply: subject.declare(), create: subject.declare() }[
    verb
  ];

  const objects = await subject.live();
  if (objects.length > 0 && draw(4) === 0) await subject.drift(objects[draw(objects.length)]);
  if (verb === 'create' && declaration.options?.adopt && kind === 'manifest') {
    await subject.make(configMap('first', { key: 'theirs', other: 'theirs' }));
  }

  const query = { rollback: '?to=1', delete: '?delete=true&allowDataLoss=true' }[verb] ?? '';
  const body = {
    rollback: { options: { allowDataLoss: true } },
    delete: undefined,
    apply: declaration,
    create: declaration,
  }[verb];
  const answer = await davit.request('POST', `/v1/resources/${name}/plan${query}`, body);
  expect(answer.status, answer.text).toBe(202);
  return { verb, declaration, plan: await succeeds(davit.follow(answer.body)) };
}

/** Trials take the disturbances in turn, so that a few cover many. One that does not fit the plan gives way to the next. */
async function disturb(trial, turn: number) {
  const all = Object.entries(disturbances);
  const [disturbance, act] = all[turn % all.length];
  const expected = await act(trial);
  return expected ? { disturbance, expected } : disturb(trial, turn + 1);
}

/** Gives what was tried and how it ended, with a `violation` if the apply did not keep to its plan. */
export async function runTrial(world, kind: string, number: number) {
  const { davit, setSecret } = world;
  const name = `${kind.replace(' ', '-')}-${number}`;
  const draw = seeded(name);
  const story = { name };
  try {
    setSecret(name, 'first');
    const subject = await subjects[kind](world, name, draw);
    const { verb, declaration, plan } = await randomPlan(davit, name, kind, subject, draw);
    const seen = await subject.live();
    const applyPlan = () =>
      verb === 'delete' ? davit.delete(name, `?plan=${plan.id}`) : davit.apply(`${name}?plan=${plan.id}`);
    const rotate = () => setSecret(name, 'second');
    const exists = verb !== 'create';
    const trial = { ...world, kind, name, draw, subject, declaration, plan, seen, exists, applyPlan, rotate };
    // Few plans delete a Namespace, so half of those meet the stranger out of turn.
    const deletesNamespace = plan.changes.some(({ id, action }) => action === 'delete' && id.includes('/Namespace/'));
    const strangersTurn = Object.keys(disturbances).indexOf('a stranger in a Namespace');
    const { disturbance, expected } = await disturb(
      trial,
      deletesNamespace && draw(2) ? strangersTurn : number * stride,
    );
    Object.assign(story, { verb, disturbance });

    const [before, resource] = await Promise.all([subject.live(), davit.get(name)]);
    const { status, error } = await applyPlan();
    const after = await subject.live();
    const outcome = status === 'succeeded' ? 'applied' : 'refused';
    if (outcome === 'applied') checkDidAsShown(plan.changes, seen, before, after);
    else {
      expect(error.code, error.message).toBe('ResourceConflict');
      expect(after, 'objects after a refusal').toEqual(before);
      expect(await davit.get(name), 'resource after a refusal').toEqual(resource);
    }
    if (expected !== 'either') expect(outcome, error?.message).toBe(expected);
    return { ...story, outcome };
  } catch ({ message, actual, expected }) {
    return { ...story, violation: `${message} ${JSON.stringify({ actual, expected })}` };
  }
}
