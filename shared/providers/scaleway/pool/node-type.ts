import { closest } from 'fastest-levenshtein';
import { DavitError, hasCode } from '../../../model/errors.ts';
import type { ServerTypes } from '../api/answers.ts';
import type { Account } from '../provider.ts';
import { zoneFor } from './requests.ts';
import { respelled, type Spec } from './spec.ts';

/** Throws if the zone does not offer the node type, or has none in stock. Gives the reason if that cannot be checked. */
export async function checkNodeType(account: Account, spec: Spec): Promise<string | undefined> {
  // The nodes of a Kosmos pool are not Scaleway's.
  if (spec.nodeType === 'external') return undefined;
  const zone = zoneFor(spec, account.zone);
  let offered: ServerTypes;
  let stock: ServerTypes;
  try {
    [offered, stock] = await Promise.all([
      account.api.serverTypes(zone),
      account.api.serverTypes(zone, '/availability'),
    ]);
  } catch (error) {
    // A 404 comes from a proxy that passes on only the Kubernetes API.
    if (!hasCode(error, 'AccessDenied', 'InvalidCredentials', 'InvalidRequest', 'NotFound')) throw error;
    return `the connection may not list the node types of ${zone}. Give its API key InstancesReadOnly.`;
  }

  const names = Object.keys(offered);
  const name = names.find((candidate) => respelled(candidate) === spec.nodeType);
  if (name === undefined) {
    const guess =
      names.length > 0 ? ` Did you mean ${closest(spec.nodeType.toUpperCase().replaceAll('_', '-'), names)}?` : '';
    throw new DavitError('InvalidRequest', `properties.nodeType: ${zone} does not offer ${spec.nodeType}.${guess}`);
  }
  const availability = stock[name]?.availability;
  if (availability === 'shortage' && spec.size > 0) {
    const advice = 'Choose another node type or zone, or try again later.';
    throw new DavitError('ServiceLimitExceeded', `properties.nodeType: ${name} is out of stock in ${zone}. ${advice}`);
  }
  if (availability === 'scarce') account.warn(`${name} is scarce in ${zone}, so Scaleway may run out of it.`);
  if (offered[name]?.end_of_service) account.warn(`${name} has reached its end of service, so Scaleway may refuse it.`);
  return undefined;
}
