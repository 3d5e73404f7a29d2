import { DavitError } from '../../../model/errors.ts';
import type { JsonObject } from '../../../model/json.ts';
import type { Desired, Mismatch, NotYet, StoredReference, Written } from '../../../model/remote-object.ts';
import type { Rancher } from '../api/rancher.ts';
import { activate } from '../drivers/activation.ts';
import { driverIn } from '../drivers/table.ts';
import { mapOf } from '../drivers/values.ts';
import { markKey } from './common-fields.ts';
import { compare, forcingChange } from './compare.ts';
import type { Body } from './comparison.ts';
import { deleteDuplicatesOfNew } from './duplicates.ts';
import {
  asTemplate,
  inDoubt,
  lookUp,
  markOn,
  type ProviderState,
  providerStateOf,
  type Template,
  unread,
} from './look-up.ts';
import { outputsOf, versionOf } from './read.ts';
import { put, waitOrThrow } from './requests.ts';
import { secretsIn } from './secrets.ts';

/**
 * If `unreadSince` is older than this, it is stored again before the POST, so that its grace period covers the new
 * template.
 */
const intentMs = 60_000;

export const withMark = (request: JsonObject, mark: string): JsonObject => ({
  ...request,
  annotations: { ...mapOf(request.annotations), [markKey]: mark },
});

/**
 * Asks the engine to store the provider state and call again. This comes before a write, because the write's response
 * may be lost.
 */
const saveStateFirst = (providerState: ProviderState): NotYet => ({
  state: 'not-yet',
  reason: 'it is about to be written',
  delay: 0,
  providerState,
});

const allInDoubt = (paths: string[]) => Object.fromEntries(paths.map((path) => [path, inDoubt]));

export async function create(
  rancher: Rancher,
  { body }: Desired<Body>,
  reference: StoredReference,
): Promise<Written | NotYet> {
  const { name, driverId, useInternalIpAddress = true } = body.properties;
  const activating = await activate(rancher, driverIn(body.properties).driver, driverId);
  if (activating) return activating;

  const { request, sent } = await compare(rancher, body, undefined, {});
  const now = rancher.access.now();
  const { unreadSince = 0, sent: noted } = providerStateOf(reference);
  const paths = Object.keys(sent);
  if (now > unreadSince + intentMs || paths.some((path) => !noted[path])) {
    return saveStateFirst({ sent: allInDoubt(paths), unreadSince: now });
  }

  const content = withMark({ ...request, useInternalIpAddress }, reference.mark);
  const answer = await rancher.send('POST', '/nodetemplates', content);
  if (!answer.ok) return waitOrThrow(rancher, `create the node template ${name}`, answer, secretsIn(request));
  const template = asTemplate(rancher, answer.body);
  await deleteDuplicatesOfNew(rancher, template, reference.mark);
  const ignored = await ignoredPaths(rancher, body, template, sent);
  if (ignored) rancher.access.warn(`Rancher did not store ${ignored} of ${template.id} as declared.`);
  const version = ignored ? undefined : await versionOf(rancher, template);
  const providerState = { sent, unreadSince: rancher.access.now() };
  return { state: 'written', uid: template.id, version, outputs: outputsOf(template), providerState };
}

export async function update(
  rancher: Rancher,
  { body }: Desired<Body>,
  reference: StoredReference,
): Promise<Written | NotYet | Mismatch> {
  let found = await lookUp(rancher, reference);
  if (found.state !== 'found') return found.state === 'unread' ? unread : { state: 'mismatch' };
  const live = found.template;
  const { driver } = driverIn(body.properties);
  const activating = live[driver.wire] ? undefined : await activate(rancher, driver, body.properties.driverId);
  if (activating) return activating;

  const remembered = providerStateOf(reference).sent;
  const { request, changes, sent } = await compare(rancher, body, live, remembered);
  const changing = Object.keys({ ...remembered, ...sent }).filter((path) => remembered[path] !== sent[path]);
  // On an imported template, a password counts as Davit's only once Davit's write is known to have replaced it.
  const doubtful = changing.filter((path) => !reference.foreign || remembered[path]);
  if (doubtful.some((path) => remembered[path] !== inDoubt)) {
    return saveStateFirst({ sent: { ...remembered, ...allInDoubt(doubtful) } });
  }

  if (changes.length > 0 || markOn(live) !== reference.mark) {
    // Rancher's error is not quoted if it could hold a password that Davit cannot mask: an old one, or one that someone
    // else set.
    const secrets = reference.foreign || changing.length > 0 ? undefined : [request, live].flatMap(secretsIn);
    const held = await put(rancher, live.id, withMark(request, reference.mark), secrets);
    if (held) return held;
    found = await lookUp(rancher, reference);
    if (found.state !== 'found') return found.state === 'unread' ? unread : { state: 'mismatch' };
  }
  const { template } = found;
  const ignored = await ignoredPaths(rancher, body, template, sent);
  if (ignored) {
    const advice = 'Undo that change, or delete the template and make it again.';
    throw new DavitError('NotUpdatable', `Rancher ignored the change to ${ignored} of ${template.id}. ${advice}`);
  }
  const version = await versionOf(rancher, template);
  return { state: 'written', uid: template.id, version, outputs: outputsOf(template), providerState: { sent } };
}

async function ignoredPaths(
  rancher: Rancher,
  body: Body,
  template: Template,
  sent: ProviderState['sent'],
): Promise<string> {
  const { changes } = await compare(rancher, body, template, sent);
  return [...changes, forcingChange(body, template)].flatMap((change) => change?.path ?? []).join(', ');
}
