import { type Call, type Reply, type Simulated, serveSimulation } from '../simulation.ts';
import { routeOtherProducts } from './other-products.ts';
import { createPool } from './pools.ts';
import { Refusal } from './refusal.ts';
import { route } from './routes.ts';
import { type Behaviour, dropWhatIsGone, newCluster, type State, type StoredCluster } from './state.ts';

/** The cluster that is there from the start, in fr-par, with one pool called `default`. */
export const simulatedClusterId = '11111111-2222-4333-8444-555555555555';

interface ScalewaySettings extends Partial<Behaviour> {
  secretKey: string;
  stateFile?: string;
}

interface SimulatedScaleway extends Simulated<State> {
  behaviour: Behaviour;
  /** A new cluster, which is `creating` and then `pool_required`. */
  addCluster(given?: Partial<StoredCluster>): StoredCluster;
}

const usual: Behaviour = {
  clusterSeconds: 3,
  scalingSeconds: 4,
  deletingSeconds: 3,
  requestsPerSecond: 500,
  failingTypes: [],
  shortages: [],
  kubeconfigs: {},
};

/** The part of Scaleway's Kubernetes API that concerns pools, on loopback. */
export async function startSimulatedScaleway(settings: ScalewaySettings): Promise<SimulatedScaleway> {
  const { secretKey, stateFile, ...chosen } = settings;
  const behaviour = { ...structuredClone(usual), ...chosen };
  const state = initialState();
  let window = { second: 0, requests: 0 };

  function answer(call: Call): Reply {
    const second = Math.floor(Date.now() / 1000);
    window = { second, requests: window.second === second ? window.requests + 1 : 1 };
    // Scaleway's proxy throttles requests, with no body and no Retry-After.
    if (window.requests > behaviour.requestsPerSecond)
      return { status: 429, headers: { 'x-envoy-ratelimited': 'true' } };
    if (call.headers['x-auth-token'] !== secretKey) {
      const members = { method: 'api_key', reason: 'not_found' };
      return new Refusal(401, 'denied_authentication', 'authentication is denied', members).reply;
    }
    dropWhatIsGone(state);
    try {
      const body = route(state, behaviour, call) ?? routeOtherProducts(state, behaviour, call);
      return body ? { status: 200, body } : { status: 404, body: { message: 'Not Found' } };
    } catch (error) {
      if (error instanceof Refusal) return error.reply;
      throw error;
    }
  }

  function addCluster(given?: Partial<StoredCluster>): StoredCluster {
    const cluster = newCluster(behaviour.clusterSeconds, given);
    state.clusters.push(cluster);
    return cluster;
  }

  return Object.assign(await serveSimulation({ state, answer }, stateFile), { behaviour, addCluster });
}

function initialState(): State {
  const cluster = newCluster(0, { id: simulatedClusterId });
  const state: State = { clusters: [cluster], pools: [] };
  const pool = { name: 'default', node_type: 'DEV1-M', size: 1, zone: 'fr-par-1' };
  createPool(state, { ...usual, clusterSeconds: 0, scalingSeconds: 0 }, cluster, pool);
  return state;
}
