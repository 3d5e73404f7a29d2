import * as z from 'zod';
import type { JsonObject } from '../../../model/json.ts';
import type { NotYet, ObjectReference } from '../../../model/remote-object.ts';
import { pathOf, type Rancher } from '../api/rancher.ts';
import { refusal } from '../api/refusal.ts';
import { mapOf } from '../drivers/values.ts';
import { markKey } from './common-fields.ts';
import { isProviderId } from './id.ts';

/** A template as Rancher returns it, with its secrets unmasked. */
export type Template = JsonObject & { id: string };

export type Found = { state: 'found'; template: Template } | { state: 'unread'; uid: string } | { state: 'absent' };

/** For this long after a create, a 403 or 404 may only mean that Rancher has yet to give the creator access. */
const unreadMs = 300_000;

export const unread: NotYet = { state: 'not-yet', reason: 'Rancher does not show the new template yet' };

export const templatePath = (id: string): string => pathOf('nodetemplates', id);

export const markOn = (template: JsonObject): string | undefined => mapOf(template.annotations)[markKey];

export function asTemplate(rancher: Rancher, body: JsonObject): Template {
  const { id } = body;
  if (typeof id !== 'string' || !id) throw rancher.unexpectedAnswer('a node template');
  return { ...body, id };
}

export async function lookUp(rancher: Rancher, reference: ObjectReference): Promise<Found> {
  const { id, uid, mark } = reference;
  if (uid !== undefined) return byId(rancher, uid, providerStateOf(reference).unreadSince);
  if (mark !== undefined) return byMark(rancher, mark);
  return isProviderId(id) ? byId(rancher, id) : { state: 'absent' };
}

async function byId(rancher: Rancher, uid: string, unreadSince?: number): Promise<Found> {
  const answer = await rancher.send('GET', templatePath(uid));
  if (answer.ok) return { state: 'found', template: asTemplate(rancher, answer.body) };
  const refused = refusal(rancher.access, `read the node template ${uid}`, answer);
  if (answer.status !== 403 && answer.status !== 404) throw refused;

  await rancher.requireTemplates();
  if (unreadSince !== undefined && rancher.access.now() < unreadSince + unreadMs) return { state: 'unread', uid };
  // Rancher also answers 403 to a non-administrator for a template that does not exist, so the list decides.
  if (answer.status === 403 && (await rancher.list('nodetemplates')).some(({ id }) => id === uid)) throw refused;
  return { state: 'absent' };
}

/**
 * Finds a template by Davit's mark. All templates are listed, because Rancher cannot filter by annotation and the name
 * may have changed. The oldest wins, since a clone copies the mark.
 */
async function byMark(rancher: Rancher, mark: string): Promise<Found> {
  const marked = (await rancher.list('nodetemplates')).filter((template) => markOn(template) === mark);
  const [oldest] = marked.sort((a, b) => Number(a.createdTS) - Number(b.createdTS));
  return oldest ? { state: 'found', template: asTemplate(rancher, oldest) } : { state: 'absent' };
}

const providerStateSchema = z.object({
  /**
   * By path: a keyed digest of each sent value that Rancher does not return, and a note for each Rancher-like key that
   * Davit set.
   */
  sent: z.record(z.string(), z.string()).default({}),
  /** When the template was created. It is cleared once the template has been read. */
  unreadSince: z.number().optional(),
});

export type ProviderState = z.infer<typeof providerStateSchema>;

/** Stored in place of a digest while a write is in flight, because that write may or may not take effect. */
export const inDoubt = 'in doubt';

export const providerStateOf = ({ providerState }: ObjectReference): ProviderState =>
  providerStateSchema.parse(providerState ?? {});
