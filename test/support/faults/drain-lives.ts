// A pool with pods under a budget, which is made smaller, replaced and deleted.
import { expect } from 'vitest';
import { workers } from '../pool-nodes.ts';
import { pool } from '../pool-stack.ts';
import { deletion, type Lives, ofPools, type Step } from './lives.ts';

/** The calls that a pool without a drain does not make, and the writes around them. */
const only =
  /^(shrink|replace)[^:]*: (Kubernetes|scaleway (DELETE|GET \S+kubeconfig)|(update|delete) PutItem \w+ #[123]$)/;

async function ofDrainedPool(world) {
  const { show, settled, run, cordoned } = world.nodes;
  const { live, cluster } = await ofPools(world);
  await show(cluster);
  let seen: { fewestReady: number; killed: string[] };

  const checks = {
    check: () =>
      expect([seen.fewestReady > 0, seen.killed], 'that the budget held, and pods killed').toEqual([true, []]),
    checkStopped: async () => {
      // A node that is being deleted keeps its cordon.
      world.davit.skip?.(10);
      await settled();
      expect(await cordoned(), 'Nodes left cordoned').toEqual([]);
    },
  };
  const step = (verb: string, nodeType: string, size: number): Step => ({
    verb,
    // Waits take no real time here, though Kubernetes' controllers do.
    body: pool(cluster, { nodeType, size, labels: workers }, { timeouts: { update: '3h', delete: '3h' } }),
    leaves: { pool: `${nodeType} ${size}` },
  });
  async function byHand() {
    await settled();
    seen ??= (await run(2, 1)).seen;
  }
  const steps = [
    step('create', 'dev1_m', 2),
    { ...step('shrink', 'dev1_m', 1), byHand, ...checks },
    { ...step('replace', 'dev1_l', 1), replaces: ['pool'], ...checks },
    { ...deletion, check: async () => seen && checks.check() },
  ];
  return { live, steps, only };
}

export const drainLives: Lives = { 'drained pool': ofDrainedPool };
