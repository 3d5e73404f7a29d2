import type { Desired, Diff, NotYet, Proposal } from '../../../model/remote-object.ts';
import type { Expansion } from '../../../model/resource-type.ts';
import type { Rancher } from '../api/rancher.ts';
import { inactiveDriver } from '../drivers/activation.ts';
import { driverIn } from '../drivers/table.ts';
import { compare, forcingChange } from './compare.ts';
import type { Body } from './comparison.ts';
import { newKey } from './id.ts';
import { lookUp, providerStateOf, unread } from './look-up.ts';
import { isTerminating, versionOf } from './read.ts';
import type { Properties } from './schema.ts';
import { withSecretsResolved } from './secrets.ts';

/**
 * Picks the first existing template that can be updated to the declaration. If there is none, a new template is created
 * before the old one is deleted.
 */
export async function expand(rancher: Rancher, declared: Properties, expansion: Expansion): Promise<Desired<Body>[]> {
  await rancher.requireTemplates();
  const { wait: _wait, ...properties } = await withSecretsResolved(declared, expansion.resolve);
  const rules = expansion.ignore.filter(({ name = properties.name }) => name === properties.name);
  const body = { properties, ignored: rules.map(({ path }) => path) };
  const desired = { stage: 0, body, readyOnceWritten: false, builtIn: false, selfDeleting: false, awaited: true };
  warnOfUnsent(rancher, properties);
  for (const path of body.ignored.filter((pointer) => /^\/[^/]*_|Config\/[^/]*_/.test(pointer))) {
    rancher.access.warn(`The ignored path ${path} matches nothing. Write its keys in camelCase.`);
  }

  let vacant: string | undefined;
  let supersedes: Desired['supersedes'];
  for (const reference of expansion.existing) {
    const found = await lookUp(rancher, reference);
    if (found.state === 'absent' || (found.state === 'found' && isTerminating(found.template))) {
      // The key is used again, because its record may tell of a create that is still in flight.
      vacant ??= reference.id;
      continue;
    }
    const forcing = found.state === 'found' && forcingChange(body, found.template);
    const requested = found.state === 'found' && expansion.forceReplace?.includes(found.template.id);
    if (found.state !== 'found' || !(forcing || requested)) return [{ ...desired, id: reference.id }];
    const { changes } = await compare(rancher, body, found.template, providerStateOf(reference).sent);
    const fixed = forcing ? [forcing] : [];
    supersedes ??= { id: reference.id, forcedBy: fixed.map(({ path }) => path), fields: [...fixed, ...changes] };
  }
  return [{ ...desired, id: vacant ?? newKey(properties.name, expansion), supersedes }];
}

function warnOfUnsent({ access }: Rancher, properties: Properties): void {
  const { driver, block } = driverIn(properties);
  for (const [key, { wire, inCredential, secret }] of Object.entries(driver.fields)) {
    if (!block[key]) continue;
    if (wire === null) access.warn(`${driver.block}.${key} is not sent, as Rancher takes only sshKeyContents.`);
    if (inCredential && secret && properties.cloudCredentialId) {
      access.warn(`Rancher discards ${driver.block}.${key} if the cloud credential holds it.`);
    }
  }
}

export async function diff(rancher: Rancher, { desired, known: reference }: Proposal<Body>): Promise<Diff | NotYet> {
  const { body } = desired;
  const found = reference.uid === undefined ? undefined : await lookUp(rancher, reference);
  if (found?.state === 'unread') return unread;
  const live = found?.state === 'found' ? found.template : undefined;
  // The template was unreadable when `expand` chose its key, and turns out to need replacing. The next round of
  // planning chooses again.
  if (live && forcingChange(body, live)) return unread;

  const { changes } = await compare(rancher, body, live, providerStateOf(reference).sent);
  if (live && changes.length === 0) return { action: 'unchanged', fields: [], version: await versionOf(rancher, live) };

  const { driver } = driverIn(body.properties);
  if (!live?.[driver.wire] && (await inactiveDriver(rancher, driver, body.properties.driverId))) {
    rancher.access.warn(`The node driver ${driver.name} is not active. An apply activates it, for all of Rancher.`);
  }
  if (live && !live.cloudCredentialId && body.properties.cloudCredentialId) {
    rancher.access.warn(`Rancher keeps the credentials that ${live.id} has inline, beside the cloud credential.`);
  }
  return live ? { action: 'update', fields: changes } : { action: 'create', fields: [] };
}
