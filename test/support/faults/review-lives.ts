// Lives with reviewed plans, rollbacks, suspensions and changes of health. `only` spares the calls that other lives have.
import { paths } from '../objects.ts';
import { deletion, type Lives, lives, ofManifests, ofPools, type Step, thrice } from './lives.ts';

/** Few enough that a life drops revisions, and enough that two failed rollbacks keep their targets. */
const options = { keepRevisions: 5 };

const asReviewed = (step: Step, verb = 'apply a plan'): Step => ({ ...step, verb, reviewed: true });

/** Each rollback goes to the last good revision before the current one, so they take turns. */
function backAndForth(first: Step, second: Step): Step[] {
  const backTo = ({ leaves }: Step): Step => ({ verb: 'go back', action: 'rollback', body: {}, leaves });
  return [first, second, ...thrice(backTo(first), backTo(second)), deletion];
}

const rollbacks = (entrance, only: RegExp) => (world, life: string) => {
  const { step, live } = ofManifests(world, life, 'configmaps');
  const steps = backAndForth(step('create', { map: '1' }, options), step('update', { map: '2' }, options));
  return { entrance, only, live, steps };
};

const suspensions = (entrance, only: RegExp) => (world, life: string) => {
  const { step, live } = ofManifests(world, life, 'configmaps');
  const created = step('create', { map: '1' });
  const { leaves } = created;
  const suspended = 'An incident';
  const suspend: Step = {
    verb: 'suspend',
    action: 'suspend',
    body: {},
    query: { reason: suspended },
    leaves,
    suspended,
  };
  const resume: Step = { verb: 'resume', action: 'resume', body: {}, leaves };
  // The API refuses such an apply at once. From the bus it becomes an operation, whose calls can be broken.
  const refused = { ...step('refuse', { map: '2' }), leaves, suspended, failsWith: 'ResourceConflict' };
  const round = entrance === 'bus' ? [suspend, refused, resume] : [suspend, resume];
  return { entrance, only, live, steps: [created, ...thrice(...round), deletion] };
};

export const reviewLives: Lives = {
  'reviewed apply'(world, life) {
    const { step, live } = ofManifests(world, life, 'configmaps');
    const [one, two] = ['1', '2'].map((map) => step('create', { map }, options));
    const updates = [two, one].map((update) => asReviewed(update));
    return { live, only: /^apply a plan/, steps: [one, ...thrice(...updates), deletion] };
  },

  'reviewed create and delete'(world, life) {
    const { step, live } = ofManifests(world, life, 'configmaps');
    const steps = [asReviewed(step('', { map: '1' }), 'create by plan'), asReviewed(deletion, 'delete by plan')];
    return { live, only: /: (Kubernetes|\w+ \w+Item (resource|object)|plan PutItem operation) /, steps };
  },

  async 'reviewed pool'(world) {
    const { step, live } = await ofPools(world);
    const steps = [
      asReviewed(step('', 'dev1_m', 2)),
      { ...asReviewed(step('', 'dev1_l', 1), 'replace by plan'), replaces: ['pool'] },
      asReviewed(step('', 'dev1_l', 2)),
      { ...asReviewed(step('', 'dev1_m', 1), 'replace by plan'), replaces: ['pool'] },
    ];
    const only = /plan: (scaleway (POST|PATCH|PUT|DELETE)|\w+ PutItem (resource|object)) /;
    return { live, only, steps: [step('create', 'dev1_m', 1), ...steps, deletion] };
  },

  async 'node template revisions'(world, life) {
    const { steps, live } = await lives['node template'](world, life);
    const only = /^go back: (rancher|\w+ PutItem (resource|object)) /;
    return { live, only, steps: backAndForth(steps[0], steps[1]) };
  },

  revisions: rollbacks('api', /^go back: (?!update [A-Z]\w+ (operation|blob))/),
  'revisions by bus': rollbacks('bus', /^go back: (events|plan \w+ (order|resource|operation)) /),
  suspension: suspensions('api', /^(suspend|resume)/),
  'suspension by bus': suspensions('bus', /^(suspend|resume): (events|plan) |^refuse: plan /),

  health(world, life) {
    const { step, live } = ofManifests(world, life, 'configmaps');
    const check: Step = {
      verb: 'find it missing',
      action: 'refresh',
      byHand: () => world.cluster.delete(paths.configMap(world.namespace, `${life}.map`)),
      body: {},
      leaves: {},
      drifted: 1,
      health: 'degraded',
    };
    const repair = step('repair', { map: '1' });
    const steps = [step('create', { map: '1' }), ...thrice(check, repair), deletion];
    return { live, only: /^(find it missing|repair): finish /, steps };
  },
};
