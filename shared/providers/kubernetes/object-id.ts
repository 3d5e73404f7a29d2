import { DavitError } from '../../model/errors.ts';
import { fitsKey } from './manifest/identity-problems.ts';
import type { KubeObject } from './manifest/objects.ts';

/** What identifies an object. The API version is no part of it. An empty string is the core group, or no namespace. */
export interface Identity {
  group: string;
  kind: string;
  namespace: string;
  name: string;
}

export function groupOf(apiVersion: string): string {
  return apiVersion.slice(0, Math.max(apiVersion.indexOf('/'), 0));
}

export function identityOf({ apiVersion, kind, metadata }: KubeObject): Identity {
  return { group: groupOf(apiVersion), kind, namespace: metadata.namespace ?? '', name: metadata.name };
}

/** `group/Kind`, with `_` for the core group: the key of every table of kinds. */
export function kindKey({ group, kind }: Pick<Identity, 'group' | 'kind'>): string {
  return `${group || '_'}/${kind}`;
}

export const kindOf = (object: KubeObject): string => kindKey(identityOf(object));

export function formatId(identity: Identity): string {
  return `${kindKey(identity)}/${identity.namespace || '_'}/${identity.name}`;
}

export const idOf = (object: KubeObject): string => formatId(identityOf(object));

const idPattern = /^(_|[a-z\d][a-z\d.-]*)\/([A-Za-z][A-Za-z\d-]*)\/(_|[a-z\d][a-z\d-]*)\/([^/%\p{Cc}\p{Cs}]+)$/u;

export function parseId(id: string): Identity {
  const [, group, kind, namespace, name] = idPattern.exec(id) ?? [];
  if (!group || !kind || !namespace || !name || name === '.' || name === '..' || !fitsKey(name)) {
    const form = 'Write group/Kind/namespace/name, with _ for an empty part, as in _/ConfigMap/shop/settings.';
    throw new DavitError('InvalidRequest', `${JSON.stringify(id.slice(0, 300))} is not an object's ID. ${form}`);
  }
  return { group: group === '_' ? '' : group, kind, namespace: namespace === '_' ? '' : namespace, name };
}
