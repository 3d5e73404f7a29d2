// What can happen between a plan and its apply.
import { manifest } from '../davit.ts';
import { configMap, paths } from '../objects.ts';
import { succeeds } from '../outcomes.ts';
import type { LiveObject } from './oracle.ts';

/** What the apply must then do. With `either`, the oracle alone judges. */
export type Expected = 'applied' | 'refused' | 'either';

/** Gives nothing, and does nothing, if it does not fit the plan. */
type Disturbance = (trial) => Promise<Expected | undefined>;

/** Acts on a random live object for which the plan has one of these actions. */
const onObject =
  (actions: string, act: (trial, object: LiveObject, change) => Promise<Expected>, ids = /./): Disturbance =>
  async (trial) => {
    const { plan, seen, draw } = trial;
    const fitting = plan.changes.filter(
      ({ id, action }) => actions.includes(action) && ids.test(id) && seen.some((object) => object.id === id),
    );
    const change = fitting[draw(fitting.length)];
    return (
      change &&
      act(
        trial,
        seen.find(({ id }) => id === change.id),
        change,
      )
    );
  };

const ifExists =
  (expected: Expected, act): Disturbance =>
  async (trial) =>
    trial.exists ? act(trial).then(() => expected) : undefined;

const post = ({ davit, name }, action: string) =>
  davit.request('POST', `/v1/resources/${name}/${action}`).then(({ body }) => succeeds(davit.follow(body)));

/** A Namespace takes seconds to go. */
const quickToGo = /^(?!_\/Namespace\/)/;
const everyAction = 'unchanged update adopt replace delete';

export const disturbances: Record<string, Disturbance> = {
  nothing: async () => 'applied',

  'a stranger in a Namespace': onObject(
    everyAction,
    async ({ subject }, { fields }, { action }) => {
      await subject.make(configMap('stranger', {}, { namespace: fields.metadata.name }));
      return action === 'delete' ? 'refused' : 'applied';
    },
    /^_\/Namespace\//,
  ),

  'a new status': onObject(
    everyAction,
    async ({ cluster }, { fields: { metadata } }) => {
      const condition = { type: 'Seen', status: 'True', reason: 'Test', lastTransitionTime: '2026-01-01T00:00:00Z' };
      const status = { conditions: [{ ...condition, message: '' }] };
      await cluster.patch(`${paths.namespace(metadata.namespace)}/services/${metadata.name}/status`, { status });
      return 'applied';
    },
    /^_\/Service\//,
  ),

  'a field that no declaration sets': onObject(everyAction, async ({ subject }, object, { action }) => {
    await subject.decorate(object);
    // A replacement or an adoption may take the field away, and then has more to show.
    return action === 'replace' || action === 'adopt' ? 'either' : 'applied';
  }),

  'a declared field': onObject(everyAction, async ({ subject }, object, { action, fields }) => {
    await subject.drift(object);
    if (action === 'delete') return 'applied';
    return fields.some(({ withheld }) => withheld) ? 'either' : 'refused';
  }),

  'a refresh': ifExists('applied', (trial) => post(trial, 'refresh')),

  'a deleted object': onObject(
    everyAction,
    async ({ subject }, object, { action }) => {
      await subject.remove(object);
      return action === 'delete' ? 'either' : 'refused';
    },
    quickToGo,
  ),

  'a recreated object': onObject(
    everyAction,
    async ({ subject }, object) => {
      await subject.remove(object);
      await subject.make(object.fields);
      return 'refused';
    },
    quickToGo,
  ),

  async 'a namesake of a new object'({ subject, plan, kind }) {
    const { content } = plan.changes.find(({ id, content }) => content && !/^_\/(Namespace|Secret)\//.test(id)) ?? {};
    if (!content) return undefined;
    await subject.make(content);
    // Rancher allows two templates with one name.
    return kind === 'node template' ? 'either' : 'refused';
  },

  async 'another plan'({ davit, name, subject }) {
    await davit.plan(name, subject.declare());
    return 'applied';
  },

  async 'a rotated secret'({ rotate, declaration }) {
    rotate();
    return JSON.stringify(declaration ?? {}).includes('{{resolve:') ? 'refused' : 'applied';
  },

  'an adoption by another resource': onObject(
    'unchanged update replace delete',
    async ({ davit, name }, { fields }, { action }) => {
      await succeeds(davit.apply(`${name}.other`, manifest([{ apiVersion: 'v1', ...fields }], { adopt: true })));
      return action === 'unchanged' ? 'either' : 'refused';
    },
    /^_\/ConfigMap\//,
  ),

  'a suspension that has ended': ifExists('applied', (trial) =>
    post(trial, 'suspend').then(() => post(trial, 'resume')),
  ),

  'a suspension': ifExists('refused', (trial) => post(trial, 'suspend')),

  async 'another apply'({ davit, name, subject }) {
    // A random declaration may be refused, as when it meets a stranger, and has then written nothing.
    return (await davit.apply(name, subject.declare())).status === 'succeeded' ? 'refused' : 'applied';
  },

  'a resource that has let go': ifExists('refused', ({ davit, name }) => succeeds(davit.delete(name, '?retain=true'))),

  async 'the same plan, applied already'({ applyPlan }) {
    await succeeds(applyPlan());
    return 'refused';
  },
};
