// An ordinary Rancher user may create machine configs, but read only those that Rancher has bound the user to. So a read
// gets 403 before the create, for a moment after it, and again once the config is deleted.
import { DavitError } from '../../../model/errors.ts';
import type { Client } from '../api/client.ts';
import { pathOf, type Served } from '../api/discovery.ts';
import { lacksNamespace } from '../api/prerequisites.ts';
import { refusal } from '../api/status.ts';
import { formatId, type Identity } from '../object-id.ts';

/** With `unknown` the user may create configs, but the server refused the test before it looked at the name. */
type Existence = 'absent' | 'present' | 'unknown' | 'forbidden';

/** A 403 proves nothing. A dry run of a create does: the server accepts it only if the name is free. */
export async function existenceOf(client: Client, served: Served, identity: Identity): Promise<Existence> {
  const { namespace, name } = identity;
  const body = { apiVersion: served.apiVersion, kind: served.kind, metadata: { name, namespace } };
  const answer = await client.send({ method: 'POST', path: pathOf(served, namespace), body, dryRun: true });
  if (answer.ok || lacksNamespace(answer)) return 'absent';
  if (answer.status >= 500) throw refusal(formatId(identity), answer);
  if (answer.status === 409) return 'present';
  return answer.status === 403 ? 'forbidden' : 'unknown';
}

/** A refused read of a machine config that is not proven absent. */
export class Unreadable extends DavitError {
  readonly existence: Existence;

  constructor({ code, message }: DavitError, existence: Existence) {
    const hint = " It exists. Rancher lets an ordinary user read only that user's own machine configs.";
    super(code, existence === 'present' ? message + hint : message);
    this.existence = existence;
  }
}
