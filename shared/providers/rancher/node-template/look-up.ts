import * as z from 'zod';
import type { JsonObject } from '../../../model/json.ts';
import type { NotYet, ObjectReference } from '../../../model/remote-object.ts';
import { pathOf, type Rancher } from '../api/rancher.ts';
import { refusal } from '../api/refusal.ts';
import { mapOf } from '../drivers/values.ts';
import { markKey } from './common-fields.ts';
import { isProviderId } from './id.ts';

/** As Rancher returns it, so with secrets in clear. */
export type Template = JsonObject & { id: string };

export type Found = { state: 'found'; template: Template } | { state: 'unread'; uid: string } | { state: 'absent' };

/** For how long a 403 or a 404 may only mean that Rancher has yet to grant the creator access. */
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
  // Whoever is no administrator gets 403 for what does not exist, too.
  if (answer.status === 403 && (await rancher.list('nodetemplates')).some(({ id }) => id === uid)) throw refused;
  return { state: 'absent' };
}

/** Annotations cannot be filtered by, and the name may have changed. A clone copies the mark, but is younger. */
async function byMark(rancher: Rancher, mark: string): Promise<Found> {
  const marked = (await rancher.list('nodetemplates')).filter((template) => markOn(template) === mark);
  const [oldest] = marked.sort((a, b) => Number(a.createdTS) - Number(b.createdTS));
  return oldest ? { state: 'found', template: asTemplate(rancher, oldest) } : { state: 'absent' };
}

const providerStateSchema = z.object({
  /** A keyed digest of each value that was sent and cannot be read back, and a note of each key that is ours, by path. */
  sent: z.record(z.string(), z.string()).default({}),
  /** When it was created, until it has been read once. */
  unreadSince: z.number().optional(),
});

export type ProviderState = z.infer<typeof providerStateSchema>;

/** In place of a digest, while a write is under way that may or may not take effect. */
export const inDoubt = 'in doubt';

export const providerStateOf = ({ providerState }: ObjectReference): ProviderState =>
  providerStateSchema.parse(providerState ?? {});
