import { isObject, type Json, type JsonObject } from '../../../model/json.ts';
import { limits } from '../../../model/limits.ts';
import { isPrintable, unprintable } from '../../../model/names.ts';

type Field = Json | undefined;

export const fitsKey = (name: string): boolean => Buffer.byteLength(name) <= limits.objectNameBytes;
export const tooLongName = `is longer than ${limits.objectNameBytes} bytes`;
export const dnsLabel = /^[a-z\d](?:[a-z\d-]{0,61}[a-z\d])?$/;
const groupAndVersion = /^(?:[a-z\d](?:[a-z\d.-]{0,251}[a-z\d])?\/)?[a-z][a-z\d-]{0,62}$/;

/** Problems in the fields that go into an object's URL and provider ID. */
export function identityProblems({ apiVersion, kind, metadata }: JsonObject): string[] {
  if (kind === 'List') return ['items must be a list of objects'];
  const problems = [apiVersionProblem(apiVersion), kindProblem(kind)];
  if (isObject(metadata)) problems.push(nameProblem(metadata), namespaceProblem(metadata.namespace));
  else problems.push(isMissing(metadata) ? nameProblem({}) : 'metadata must be a mapping that has a name');
  return problems.filter((problem) => problem !== undefined);
}

function isMissing(field: Field): boolean {
  return field === undefined || field === null || field === '';
}

function apiVersionProblem(apiVersion: Field): string | undefined {
  if (isMissing(apiVersion)) return 'apiVersion is missing. Add one, such as v1 or apps/v1.';
  if (typeof apiVersion === 'string' && groupAndVersion.test(apiVersion)) return undefined;
  return 'apiVersion must be a version or group/version in lower case, such as v1 or apps/v1';
}

function kindProblem(kind: Field): string | undefined {
  if (isMissing(kind)) return 'kind is missing. Add one, such as ConfigMap.';
  if (typeof kind === 'string' && /^[a-z][a-z\d-]{0,62}$/i.test(kind)) return undefined;
  return 'kind must be one word of letters and digits, such as ConfigMap';
}

function nameProblem({ name, generateName }: JsonObject): string | undefined {
  if (isMissing(name)) {
    return isMissing(generateName)
      ? 'metadata.name is missing. Every object needs a name.'
      : 'metadata.generateName would make a new object at every apply. Set metadata.name instead.';
  }
  if (typeof name !== 'string') return 'metadata.name must be a string; quote it';
  if (!fitsKey(name)) return `metadata.name ${tooLongName}`;
  if (name === '.' || name === '..' || /[/%]/.test(name)) {
    return 'metadata.name cannot be "." or "..", nor hold "/" or "%", since it is part of a URL';
  }
  return isPrintable(name) ? undefined : `metadata.name ${unprintable}`;
}

function namespaceProblem(namespace: Field): string | undefined {
  if (namespace === undefined) return undefined;
  if (typeof namespace !== 'string') return 'metadata.namespace must be a string; quote it';
  if (dnsLabel.test(namespace)) return undefined;
  return 'metadata.namespace must be a DNS label: up to 63 lower-case letters, digits and "-", with no "-" at either end';
}
