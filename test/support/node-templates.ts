import { createHmac, randomUUID } from 'node:crypto';
import { onTestFinished } from 'vitest';
import { startSimulatedRancher } from '../../infra/local/simulated/rancher/rancher.ts';
import { readInput } from '../../shared/model/input/read-input.ts';
import { nodeTemplateType as type } from '../../shared/providers/rancher/node-template/type.ts';

export const token = 'token-abcde:planted-bearer';

/** A block that declares every field of a driver. Each secret has "planted" in it, and `round` varies every value. */
export function fullBlock({ fields }, round: number) {
  const sample = (key, { kind, secret, choices }) => {
    if (choices) return choices[round % choices.length];
    if (kind === 'flag') return round % 2 === 1;
    const word = `${secret ? 'planted' : 'plain'}-${key}-${round}`;
    return { text: word, list: [word], commas: `${word},other`, pairs: { [key]: word } }[kind];
  };
  const older = Object.values(fields).flatMap(({ succeeds = [] }) => succeeds);
  const declared = Object.entries(fields).filter(([key, { wire }]) => wire !== null && !older.includes(key));
  return Object.fromEntries(declared.map(([key, field]) => [key, sample(key, field)]));
}

export const rancherError = (status: number, code: string, message: string) => ({
  status,
  body: { baseType: 'error', code, message, status, type: 'error' },
});

/** The type, called as the engine calls it, against a Rancher of the test's own in which nothing takes time. */
export async function typeOnRancher(options = {}) {
  const fake = await startSimulatedRancher({ token, seconds: 0, ...options });
  onTestFinished(fake.close);
  const [calls, warnings] = [[], []];
  const world = { fake, calls, warnings, interference: (_call, answer) => answer(), skippedMs: 0 };
  fake.interference = (call, answer) => {
    calls.push(call);
    return world.interference(call, answer);
  };

  const connect = (settings = {}, readOnly = false) =>
    type.provider.connect(
      { provider: 'rancher', url: fake.url, token: { env: token }, ...settings },
      {
        connection: 'lab',
        readOnly,
        signal: new AbortController().signal,
        credential: async ({ env }) => env,
        warn: (warning) => warnings.push(warning),
        now: () => Date.now() + world.skippedMs,
        digest: async (text) => createHmac('sha256', 'key').update(text).digest('hex'),
      },
    );

  /** Asks again after each wait, with the provider state that the wait left. */
  async function persist(known, act) {
    for (let round = 0; ; round++) {
      const result = await act(await connect());
      if (result.state !== 'not-yet' || round === 5) return result;
      known.providerState = result.providerState ?? known.providerState;
    }
  }

  /** One resource's template. `known` is its record. */
  function template(uid?: string) {
    const known = { id: uid ?? 'key', uid, mark: randomUUID(), foreign: uid !== undefined, providerState: undefined };
    async function expand(properties, ignore = []) {
      const expansion = { ignore, existing: [known], seed: 'seed', resolve: async () => [] };
      return (await type.expand(await connect({}, true), readInput(type.schema, properties), expansion))[0];
    }
    async function write(verb, desired) {
      const result = await persist(known, (client) => (type[verb] ?? type.importing[verb])(client, desired, known));
      if (result.state !== 'written') return result;
      Object.assign(known, { uid: result.uid, providerState: result.providerState });
      known.providerState =
        (await type.readiness.read(await connect({}, true), known)).providerState ?? known.providerState;
      return result;
    }
    return {
      known,
      expand,
      stored: () => fake.state.templates[known.uid].values,
      inspect: async () => type.readiness.read(await connect({}, true), known),
      plan: async (properties, ignore?) =>
        type.diff(await connect({}, true), { desired: await expand(properties, ignore), known }),
      apply: async (properties, ignore?) => write(known.uid ? 'update' : 'create', await expand(properties, ignore)),
      async import() {
        const properties = await type.importing.declare(await connect({}, true), [uid]);
        await write('import', await expand(properties));
        return properties;
      },
      delete: () => persist(known, (client) => type.delete(client, known, 'remove')),
    };
  }

  const sent = (method: string) => calls.filter((call) => call.method === method && call.body).map(({ body }) => body);
  return Object.assign(world, { connect, template, sent });
}
