// A plan of what a resource's manager would do, made for a caller who is not that manager.
import type { Planned } from '../../model/command.ts';
import type { ResourceRecord } from '../../store/records.ts';
import type { Catalog, Services } from '../services.ts';
import { type Names, noRequest, type Resolved } from './request.ts';
import { digestOfCommand, resolve } from './resolve.ts';

export async function resolvePreview(
  services: Services & Catalog,
  names: Names,
  stored: ResourceRecord | undefined,
  command: Planned,
): Promise<Resolved> {
  // A manager sends no request for a declaration that it has applied already, so it leaves drift as it is.
  const applied = command.kind === 'declare' && (await digestOfCommand(services, { ...command, action: 'apply' }));
  if (stored?.manager && stored.source === applied && stored.status !== 'failed') {
    const nothingToDo = `The declaration is unchanged, so a deployment leaves ${names.name} alone.`;
    return { request: noRequest, timeoutSeconds: 0, nothingToDo, shown: { planOf: 'apply' } };
  }
  const resolved = await resolve(services, names, stored, command);
  return { ...resolved, shown: { ...resolved.shown, expiresAt: undefined } };
}
