import { hasCode } from '../../../model/errors.ts';
import type { Loss, NotYet, Removal, Removed, StoredReference } from '../../../model/remote-object.ts';
import type { Rancher } from '../api/rancher.ts';
import { refusal } from '../api/refusal.ts';
import { driverIn } from '../drivers/table.ts';
import type { Body } from './comparison.ts';
import { deleteLateDuplicates } from './duplicates.ts';
import { lookUp, providerStateOf, templatePath, unread } from './look-up.ts';
import { isTerminating } from './read.ts';
import { hasGone } from './requests.ts';

const named = 10;

/**
 * Says what deleting a template would lose. A template in use gets only a warning, because the deletion waits until it
 * is free.
 */
export async function deletionCheck(
  rancher: Rancher,
  reference: StoredReference,
  { staying }: Removal<Body>,
): Promise<Loss[]> {
  const { id, uid = '', foreign } = reference;
  const users = await usersOf(rancher, uid);
  if (users) rancher.access.warn(`${uid} is in use by ${users}. Its deletion waits until it no longer is.`);

  const successor = staying[0]?.body.properties;
  if (!foreign || !successor) return [];
  const { driver, block } = driverIn(successor);
  const passwords = Object.keys(driver.fields).filter((key) => driver.fields[key]?.secret === 'password');
  const undeclared = passwords.filter((key) => !block[key]);
  const loss = `any passwords that it was imported with (${undeclared.join(', ')}), which cannot be read`;
  if (undeclared.length === 0) return [];
  if (undeclared.length === passwords.length && !successor.cloudCredentialId) return [{ id, holdsData: true, loss }];
  rancher.access.warn(`Replacing ${uid} drops ${loss}.`);
  return [];
}

export async function deleteTemplate(rancher: Rancher, reference: StoredReference): Promise<Removed | NotYet> {
  const found = await lookUp(rancher, reference);
  if (found.state !== 'found') return found.state === 'unread' ? unread : { state: 'gone' };
  const { sent, unreadSince } = providerStateOf(reference);
  // `unreadSince` is cleared before the deletion. Otherwise the deleted template would be taken for a new one that
  // Rancher does not show yet.
  if (unreadSince) return { state: 'not-yet', reason: 'it is about to be deleted', delay: 0, providerState: { sent } };
  if (isTerminating(found.template)) return { state: 'deleting' };

  const { id } = found.template;
  if (!reference.foreign) await deleteLateDuplicates(rancher, found.template, reference.mark);
  const answer = await rancher.send('DELETE', templatePath(id));
  if (answer.ok) return { state: answer.status === 204 ? 'gone' : 'deleting' };
  if (answer.status === 409) return { state: 'not-yet', reason: 'someone else is changing it' };
  if (answer.status === 405 && /in use/i.test(String(answer.body.message))) {
    const users = (await usersOf(rancher, id)) || 'a node pool or a node that the token cannot see';
    return { state: 'not-yet', reason: `${id} is in use by ${users}`, delay: 5 };
  }
  if (await hasGone(rancher, id, answer)) return { state: 'gone' };
  throw refusal(rancher.access, `delete the node template ${id}`, answer);
}

/**
 * Names the node pools that use a template, or else the nodes, which outlive their pool for a while. Empty if the token
 * sees none.
 */
async function usersOf(rancher: Rancher, nodeTemplateId: string): Promise<string> {
  for (const [collection, noun] of Object.entries({ nodepools: 'node pool', nodes: 'node' })) {
    const users = await rancher.list(collection, { nodeTemplateId }).catch((error) => {
      if (hasCode(error, 'AccessDenied', 'InvalidRequest')) return [];
      throw error;
    });
    if (users.length === 0) continue;
    const names = users.slice(0, named).map(({ id, name, hostnamePrefix, hostname }) => {
      const label = name || hostnamePrefix || hostname;
      return label ? `${label} (${id})` : id;
    });
    const more = users.length > named ? ` and ${users.length - named} more` : '';
    return `the ${noun}${users.length > 1 ? 's' : ''} ${names.join(', ')}${more}`;
  }
  return '';
}
