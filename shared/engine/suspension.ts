import { DavitError } from '../model/errors.ts';
import type { Suspension } from '../model/resource.ts';
import type { ResourceRecord } from '../store/records.ts';
import type { Services } from './services.ts';

/** The resource's suspension, unless its time is up. */
export function suspensionOf({ clock }: Services, resource: ResourceRecord | undefined): Suspension | undefined {
  const suspension = resource?.suspended;
  return suspension?.until && Date.parse(suspension.until) <= clock.now() ? undefined : suspension;
}

export function describeSuspension(name: string, { by, reason, since, until }: Suspension): string {
  const time = until ? `from ${since} until ${until}` : `since ${since}`;
  return `${name} is suspended by ${by} ${time}${reason ? `: ${JSON.stringify(reason)}` : ''}.`;
}

export function suspendedError(name: string, suspension: Suspension): DavitError {
  const advice = `Run "davit resume ${name}" first, or set ignoreSuspension (--ignore-suspension).`;
  return new DavitError('ResourceConflict', `${describeSuspension(name, suspension)} ${advice}`);
}
