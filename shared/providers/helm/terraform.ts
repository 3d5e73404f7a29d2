import { DavitError } from '../../model/errors.ts';
import { isObject, type Json, type JsonObject } from '../../model/json.ts';
import { masked } from '../../model/operation.ts';
import type { TerraformReader } from '../../model/resource-type.ts';

/** Terraform writes an empty string, an empty list or null for each unset attribute. */
const textIn = (value: Json | undefined) => (typeof value === 'string' && value !== '' ? value : undefined);
const listIn = (value: Json | undefined) => (Array.isArray(value) ? value : []);
const unlessEmpty = (list: Json[]) => (list.length > 0 ? list : undefined);

/** A login in a URL is a secret, and Davit takes logins only from its settings. */
const withoutLogin = (url: string | undefined) => url?.replace(/^(\w+:\/\/)[^/]*@/, '$1');

function setting({ name, type }: JsonObject, value: Json | undefined): JsonObject {
  return { name, value: value ?? '', ...((type === 'string' || type === 'literal') && { type }) };
}

/** The provider hands each `set_list` to Helm as `--set name={a,b}`, without its empty items. */
function listSetting({ name, value }: JsonObject): JsonObject {
  return { name, value: `{${listIn(value).filter(textIn).join(',')}}` };
}

function releaseIn(attributes: JsonObject): JsonObject {
  // `metadata` is a list of one block in version 2 of the provider, and an object in version 3.
  const installed = [attributes.metadata].flat().find(isObject) ?? {};
  const blocks = (key: string) => listIn(attributes[key]).filter(isObject);
  const properties: JsonObject = {
    name: textIn(attributes.name) ?? textIn(installed.name),
    namespace: textIn(attributes.namespace) ?? textIn(installed.namespace) ?? 'default',
    createNamespace: attributes.create_namespace === true || undefined,
    repository: withoutLogin(textIn(attributes.repository)),
    chart: withoutLogin(textIn(attributes.chart)) ?? textIn(installed.chart),
    // The installed version comes first, so that a range cannot turn the first apply into an upgrade.
    version: textIn(installed.version) ?? textIn(attributes.version),
    values: unlessEmpty(listIn(attributes.values).filter(textIn)),
    set: unlessEmpty([...blocks('set').map((one) => setting(one, one.value)), ...blocks('set_list').map(listSetting)]),
    setSensitive: unlessEmpty(blocks('set_sensitive').map((one) => setting(one, masked))),
    skipCrds: attributes.skip_crds === true || undefined,
    wait: attributes.wait === false ? false : undefined,
  };
  return Object.fromEntries(Object.entries(properties).filter(([, value]) => value !== undefined));
}

/** Reads `helm_release` as versions 2 and 3 of Terraform's Helm provider store it. */
export const releasesInTerraform: TerraformReader = {
  read([attributes = {}]) {
    const properties = releaseIn(attributes);
    if (properties.name) return { objects: [{ id: `${properties.namespace}/${properties.name}` }], properties };
    throw new DavitError(
      'InvalidRequest',
      'The state has no name for the release. Run terraform refresh, and pull the state again.',
    );
  },
};
