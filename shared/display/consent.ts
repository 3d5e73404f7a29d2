import type { Consent } from '../model/operation.ts';
import { objectName } from './kubectl-names.ts';

/** What a plan is allowed to do, one printable line for each kind of consent. */
export function describeConsent(consent: Consent = {}): string[] {
  const { allowDataLoss, deleteAdopted, forceReplace, adopt, retarget, pruneFirst } = consent;
  const listed = (ids: string[] = []) => ids.map(objectName).join(', ');
  const losing = allowDataLoss === true ? 'any object that it deletes or replaces' : listed(allowDataLoss || []);
  const replacing = listed(forceReplace);
  return [
    losing && `lose data (allowDataLoss) in ${losing}`,
    deleteAdopted && 'delete objects that were adopted from outside Davit (deleteAdopted)',
    replacing && `replace, even if an update would do (forceReplace): ${replacing}`,
    adopt && 'take over objects that exist already (adopt)',
    retarget && 'move the resource to another cluster or server (retarget)',
    pruneFirst && 'delete what is no longer declared before creating anything (pruneFirst)',
  ].filter((line): line is string => Boolean(line));
}
