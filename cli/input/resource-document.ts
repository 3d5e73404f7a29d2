import { DavitError } from '../../shared/model/errors.ts';
import type { Document } from '../../shared/model/input/documents.ts';
import { isObject, type JsonObject, stringifyJson } from '../../shared/model/json.ts';
import type { InputFlags } from '../flags.ts';
import { isGroup } from '../render/resources.ts';
import { asBlock, overlay, valueAt } from './options.ts';

export interface ResourceDocument {
  value: JsonObject;
  place: string;
}

/** Tells a Davit resource from a manifest. A Secret has a `type` too, so any sign of a Kubernetes object wins. */
function isResource(document: Document): document is ResourceDocument {
  const { value } = document;
  if (!isObject(value)) return false;
  const has = (key: string) => valueAt(value, key) !== undefined;
  return ['type', 'properties'].some(has) && !['apiVersion', 'kind', 'metadata'].some(has);
}

/** The Davit resource among the documents, or undefined if they are manifests. */
export function findResource(documents: Document[]): ResourceDocument | undefined {
  const resource = documents.find(isResource);
  const other = documents.find((document) => document !== resource);
  if (!resource || !other) return resource;
  throw new DavitError(
    'InvalidRequest',
    `${resource.place}: is a Davit resource, which must be the only document, but ${other.place} is another. ` +
      'Apply each under its own name.',
  );
}

export function withFlags({ value, place }: ResourceDocument, flags: InputFlags, options?: JsonObject): JsonObject {
  const refusal = (cause: string) => new DavitError('InvalidRequest', `${place}: ${cause}`);
  const block = (key: string) => {
    const mapping = asBlock(valueAt(value, key));
    if (!mapping) throw refusal(`${key} must be a mapping.`);
    return mapping;
  };
  const settle = (mapping: JsonObject, key: 'connection' | 'namespace', flag: string) => {
    const declared = valueAt(mapping, key) ?? flags[key];
    if (flags[key] === undefined || declared === flags[key]) return overlay(mapping, { [key]: flags[key] });
    throw refusal(`its ${key} is ${stringifyJson(declared)}, but ${flag} says "${flags[key]}". Drop one of them.`);
  };

  if (flags.namespace && isGroup(valueAt(value, 'type'))) {
    throw refusal('-n does not reach the members of a group. Give each a namespace in the file, and drop -n.');
  }
  if (flags.namespace && ['manifest', 'chart'].every((key) => valueAt(block('properties'), key) === undefined)) {
    throw refusal('-n is for manifests, and this resource has none. Drop -n.');
  }
  return overlay(settle(value, 'connection', '-c'), {
    properties: flags.namespace && settle(block('properties'), 'namespace', '-n'),
    options: options && overlay(block('options'), options),
  });
}
