import { type Call, type Reply, type Simulated, serveSimulation } from '../simulation.ts';
import { answerDrivers } from './node-drivers.ts';
import { collection, notAllowed, Refused } from './replies.ts';
import { schemaOf } from './schemas.ts';
import { initialState, type RancherState } from './state.ts';
import { answerTemplates } from './templates.ts';

interface RancherOptions extends Partial<Pick<RancherState, 'version' | 'role' | 'seconds' | 'pageSize'>> {
  /** As ACCESS:SECRET. */
  token: string;
  stateFile?: string;
}

/** Simulates the node template part of Rancher's v3 API, with its quirks. It makes no machines. */
export function startSimulatedRancher(options: RancherOptions): Promise<Simulated<RancherState>> {
  const { token, stateFile, ...settings } = options;
  const state = { ...initialState(), ...settings };

  function answer(call: Call): Reply {
    if (call.url.pathname === '/ping') return { status: 200, body: 'pong' };
    if (call.headers.authorization !== `Bearer ${token}`) {
      return { status: 401, body: { type: 'error', status: '401', message: 'Unauthorized 401: must authenticate' } };
    }
    try {
      return route(state, call);
    } catch (error) {
      if (error instanceof Refused) return error.reply;
      throw error;
    }
  }
  return serveSimulation({ state, answer }, stateFile);
}

function route(state: RancherState, call: Call): Reply {
  const [, root, spelled = '', id] = call.url.pathname.split('/').map(decodeURIComponent);
  if (root !== 'v3') return { status: 404, body: '404 page not found' };
  const type = spelled.toLowerCase();
  const hasTemplates = Number(state.version.split('.')[1]) < 12;

  if (type === 'settings' && id === 'server-version') return { status: 200, body: { id, value: state.version } };
  if (type === 'settings' && id === 'install-uuid') return { status: 200, body: { id, value: state.installUuid } };
  if (type === 'schemas' && id) {
    const resourceFields = hasTemplates ? schemaOf(state, id) : undefined;
    if (!resourceFields) throw new Refused(404, 'NotFound', 'no such schema');
    return { status: 200, body: { id, type: 'schema', resourceFields } };
  }
  if (state.role === 'none') throw new Refused(403, 'Forbidden', `${type}.management.cattle.io is forbidden`);
  if (type === 'nodetemplates' && hasTemplates) return answerTemplates(state, call, id);
  if (type === 'nodedrivers') return answerDrivers(state, call, id);
  if (type !== 'nodepools' && type !== 'nodes') throw new Refused(404, 'NotFound', `failed to find schema ${type}`);
  if (call.method !== 'GET' || id) throw notAllowed();
  const users = state[type].map((user) => ({ ...user }));
  return collection(state, call, type === 'nodes' ? 'node' : 'nodePool', users);
}
