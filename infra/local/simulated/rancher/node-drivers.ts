import type { Call, Reply } from '../simulation.ts';
import { collection, notAllowed, Refused } from './replies.ts';
import { hasPassed, type RancherState, type StoredDriver, type Values } from './state.ts';

export function answerDrivers(state: RancherState, call: Call, id?: string): Reply {
  if (!id) {
    if (call.method !== 'GET') throw notAllowed();
    const views = Object.entries(state.drivers).map(([key, driver]) => view(state, call, key, driver));
    return collection(state, call, 'nodeDriver', views);
  }
  const driver = Object.hasOwn(state.drivers, id) ? state.drivers[id] : undefined;
  if (!driver) throw new Refused(404, 'NotFound', `nodedrivers.management.cattle.io "${id}" not found`);

  if (call.method === 'POST') {
    const action = call.url.searchParams.get('action');
    if (action !== 'activate' && action !== 'deactivate') throw new Refused(422, 'InvalidAction', 'Invalid action');
    if (state.role !== 'admin') throw new Refused(403, 'PermissionDenied', 'can not update nodedrivers');
    driver.activatedAt = action === 'activate' ? (driver.activatedAt ?? Date.now()) : undefined;
  } else if (call.method !== 'GET') throw notAllowed();
  return { status: 200, body: view(state, call, id, driver) };
}

/** `active` flips at once, well before `state` does. */
function view(state: RancherState, { url }: Call, id: string, { name, activatedAt, failure }: StoredDriver): Values {
  const active = activatedAt !== undefined;
  const due = hasPassed(state, activatedAt);
  const current = active ? (due && !failure ? 'active' : 'downloading') : 'inactive';
  const action = active ? 'deactivate' : 'activate';
  const failed = due && failure;
  return {
    id,
    type: 'nodeDriver',
    name,
    active,
    state: current,
    transitioning: failed ? 'error' : current === 'downloading' ? 'yes' : 'no',
    transitioningMessage: failed || '',
    actions: state.role === 'admin' ? { [action]: `${url.origin}/v3/nodeDrivers/${id}?action=${action}` } : {},
  };
}
