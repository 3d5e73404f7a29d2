import { DavitError } from '../../../model/errors.ts';
import { isObject, type JsonObject } from '../../../model/json.ts';
import type { NotYet } from '../../../model/remote-object.ts';
import { pathOf, type Rancher } from '../api/rancher.ts';
import { refusal } from '../api/refusal.ts';
import { type Driver, driverNamed } from './table.ts';

/** Returns the node driver if it is not active. Throws if it is missing, or if the token may not activate it. */
export async function inactiveDriver(rancher: Rancher, driver: Driver, id?: string): Promise<JsonObject | undefined> {
  const { name } = driver;
  const answer = await rancher.send('GET', pathOf('nodedrivers', id || name));
  // A user who may not see drivers can still use those that are active.
  if (answer.status === 403 && (await rancher.fieldsOf('nodeTemplate'))?.[driver.wire]) return undefined;
  if (!answer.ok && answer.status !== 404) throw refusal(rancher.access, `read the node driver ${name}`, answer, []);

  // A driver that an administrator registered has a generated ID, so it is looked up by name.
  const byName = async () => (id && id !== name ? undefined : (await rancher.list('nodedrivers', { name }))[0]);
  const found = answer.ok ? answer.body : await byName();
  if (!found) {
    const advice = 'An administrator must register it; if it is there under another name, set driverId to its ID.';
    throw new DavitError('InvalidRequest', `Rancher has no node driver ${id || name}. ${advice}`);
  }
  if (found.name !== name && driverNamed(found.name)) {
    throw new DavitError('InvalidRequest', `driverId: ${id} is the ${found.name} driver, not ${name}. Leave it out.`);
  }
  if (found.state === 'active') return undefined;
  if (found.state === 'inactive' && !found.active && !(isObject(found.actions) && found.actions.activate)) {
    const cause = `The node driver ${name} is inactive, and connection ${rancher.access.connection} may not activate it.`;
    throw new DavitError('AccessDenied', `${cause} Ask an administrator of Rancher to.`);
  }
  return found;
}

/** Activates the node driver if it is switched off. Returns `NotYet` until the driver is active. */
export async function activate(rancher: Rancher, driver: Driver, id?: string): Promise<NotYet | undefined> {
  const found = await inactiveDriver(rancher, driver, id);
  if (!found) return undefined;
  const subject = `node driver ${driver.name}`;
  if (found.active && found.transitioning === 'error') {
    const cause = `The ${subject} failed while ${found.state}: ${found.transitioningMessage}.`;
    throw new DavitError('NotStabilized', `${cause} Repair it in Rancher, then apply again.`);
  }
  if (found.active || found.state === 'deactivating') {
    return { state: 'not-yet', reason: `the ${subject} is ${found.state}` };
  }
  const answer = await rancher.send('POST', `${pathOf('nodedrivers', String(found.id))}?action=activate`);
  if (!answer.ok && answer.status !== 409) throw refusal(rancher.access, `activate the ${subject}`, answer, []);
  return { state: 'not-yet', reason: `the ${subject} is activating` };
}
