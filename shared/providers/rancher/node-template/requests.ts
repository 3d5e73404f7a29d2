import { DavitError } from '../../../model/errors.ts';
import type { JsonObject } from '../../../model/json.ts';
import type { Mismatch, NotYet } from '../../../model/remote-object.ts';
import type { Answer } from '../../http/json-api.ts';
import type { Rancher } from '../api/rancher.ts';
import { refusal } from '../api/refusal.ts';
import { lookUp, templatePath } from './look-up.ts';

/** Whether Rancher turned a request away because the template is gone. */
export async function hasGone(rancher: Rancher, uid: string, { status }: Answer): Promise<boolean> {
  return (status === 403 || status === 404) && (await lookUp(rancher, { id: uid, uid })).state === 'absent';
}

/** Updates a template. Returns undefined if Rancher accepted the request. */
export async function put(
  rancher: Rancher,
  uid: string,
  request: JsonObject,
  secrets?: string[],
): Promise<NotYet | Mismatch | undefined> {
  const answer = await rancher.send('PUT', templatePath(uid), request);
  if (answer.ok) return undefined;
  if (await hasGone(rancher, uid, answer)) return { state: 'mismatch' };
  return waitOrThrow(rancher, `update the node template ${uid}`, answer, secrets);
}

/** Handles a POST or PUT that Rancher refused: returns `NotYet` if a retry may help, and throws otherwise. */
export async function waitOrThrow(
  rancher: Rancher,
  doing: string,
  answer: Answer,
  secrets?: string[],
): Promise<NotYet> {
  const { status, body } = answer;
  if (status === 409) return { state: 'not-yet', reason: 'someone else is changing it' };
  if (status === 422 && String(body.message).includes('Config field must be set')) {
    return { state: 'not-yet', reason: "Rancher does not take the node driver's block yet" };
  }
  if (status === 404 && /cloud credential/i.test(String(body.message))) {
    const cause = `cloudCredentialId: Rancher has no such cloud credential, and so refused to ${doing}.`;
    throw new DavitError('InvalidRequest', `${cause} Check the ID, and that the token's user may use it.`);
  }
  if (status === 404) await rancher.requireTemplates();
  throw refusal(rancher.access, doing, answer, secrets);
}
