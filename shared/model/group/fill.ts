// A member's declaration on one connection, with its placeholders filled.
import { isObject, type Json, type JsonObject, stringifyJson } from '../json.ts';
import type { Options } from '../options.ts';
import { fillPlaceholders } from '../placeholders.ts';
import type { RequestedOutputs } from '../policy.ts';
import type { Fill, ResourceType } from '../resource-type.ts';
import type { GroupProperties, MemberDeclaration } from './schema.ts';

/** What a plan puts in place of an output that only the apply can give. Most fields accept these. */
const standIns: Record<string, string> = { text: 'known-after-apply', number: '1', boolean: 'false' };

export const holdsStandIn = (text: string): boolean => text.includes(standIns.text ?? '');

export const ownValue = <Value>(map: Record<string, Value> | undefined, key: string): Value | undefined =>
  map && Object.hasOwn(map, key) ? map[key] : undefined;

export const typeOf = (types: ResourceType[], name: string): ResourceType | undefined =>
  types.find((type) => type.name === name || type.aliases?.includes(name));

function filledProperties(type: ResourceType | undefined, properties: Json | undefined, fill: Fill): Json | undefined {
  if (properties === undefined) return undefined;
  return type?.filled && isObject(properties) ? type.filled(properties, fill) : fill(properties);
}

/** The names in a member's placeholders, such as `var.replicas` and `ingress.host`. Comments in YAML do not count. */
export function placeholdersOf(types: ResourceType[], member: MemberDeclaration): string[] {
  const names = new Set<string>();
  const collect: Fill = (value) =>
    fillPlaceholders(value, { source: 'Placeholders', lookUp: (name) => void names.add(name), refuse() {} });
  for (const properties of [member.properties, ...Object.values(member.propertiesOn ?? {})]) {
    filledProperties(typeOf(types, member.type), properties, collect);
  }
  collect([member.options, member.outputs] as Json);
  return [...names];
}

export const isOutputReference = (name: string): boolean => name.includes('.') && !name.startsWith('var.');

export interface FilledMember {
  properties: Json | undefined;
  options: Options;
  outputs: RequestedOutputs;
  /** The values that do not fit their places. */
  problems: string[];
}

const referencesIn = (value: Json) => stringifyJson(value).split('{{resolve:').length;

/** `outputs` has other members' outputs by `KEY.NAME`. One that it lacks gets a stand-in. */
export function fillMember(
  types: ResourceType[],
  { variables, resources }: GroupProperties,
  { key, connection }: { key: string; connection: string },
  outputs: Record<string, string>,
): FilledMember {
  const member = resources[key] as MemberDeclaration;
  const problems = new Set<string>();
  const refuse = (name: string, cause: string) =>
    void problems.add(`properties.resources.${key}: on ${connection}, ${name} ${cause}`);

  function valueFor(name: string, form = 'text') {
    if (name === 'connection') return connection;
    if (isOutputReference(name)) return ownValue(outputs, name) ?? standIns[form];
    const value = ownValue(ownValue(variables, connection), name.slice('var.'.length));
    return Array.isArray(value) ? value.map(String) : value?.toString();
  }

  const fill: Fill = (value, quote = (text) => text) => {
    function lookUp(name: string, form?: string) {
      const found = valueFor(name, form);
      return typeof found === 'string' ? quote(found) : found;
    }
    const filled = fillPlaceholders(value, { source: `properties.resources.${key}: its placeholders`, lookUp, refuse });
    // An output comes from a cluster, and whoever can write there must not get to name a secret.
    if (referencesIn(filled) > referencesIn(value)) {
      const advice = 'Write the reference in the member, with a placeholder inside it if need be.';
      refuse('a value', `holds a secret reference, but a value that is put in is never expanded. ${advice}`);
    }
    return filled;
  };

  const declared = ownValue(member.propertiesOn, connection) ?? member.properties;
  return {
    properties: filledProperties(typeOf(types, member.type), declared, fill),
    options: fill((member.options ?? {}) as JsonObject) as Options,
    outputs: fill(member.outputs ?? {}) as RequestedOutputs,
    problems: [...problems],
  };
}
