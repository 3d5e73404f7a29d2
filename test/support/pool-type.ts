import { readInput } from '../../shared/model/input/read-input.ts';
import { poolType } from '../../shared/providers/scaleway/pool/type.ts';
import { secretKey } from './scaleway.ts';

/** The pool type's client for the server at `url`, and the engine's first steps with it. */
export async function poolsAt(url: string, { token = secretKey, readOnly = false, ...settings } = {}) {
  const warnings: string[] = [];
  const client = await poolType.provider.connect(
    { provider: 'scaleway', url, secretKey: { env: 'UNUSED' }, region: 'fr-par', ...settings },
    {
      connection: 'test',
      readOnly,
      signal: new AbortController().signal,
      credential: async () => token,
      warn: (warning) => warnings.push(warning),
      now: Date.now,
      digest: async (text) => text,
    },
  );

  async function expand(given, existing = [], seed = 'seed') {
    const properties = readInput(poolType.schema, { nodeType: 'DEV1-M', size: 1, ...given }, 'properties');
    return (await poolType.expand(client, properties, { ignore: [], existing, seed }))[0];
  }

  return {
    client,
    warnings,
    expand,
    /** Gives what the store would then know. */
    async create(given) {
      const desired = await expand(given);
      const known = { id: desired.id, mark: 'ours' };
      return { ...known, uid: (await poolType.create(client, desired, known)).uid };
    },
    async check(given, known?) {
      const desired = await expand(given, known ? [known] : []);
      return poolType.diff(client, {
        desired,
        known: known ?? { id: desired.id, mark: 'ours' },
        changes: async () => false,
      });
    },
    update: async (given, known) => poolType.update(client, await expand(given, [known]), known),
  };
}
