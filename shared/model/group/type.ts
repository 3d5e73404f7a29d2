import { conform } from '../input/conform.ts';
import { type Json, type JsonObject, stringifyJson } from '../json.ts';
import { limits } from '../limits.ts';
import { masked } from '../operation.ts';
import type { DeclaredType, ResourceType } from '../resource-type.ts';
import { type SensitiveRule, united } from '../sensitive-fields/rules.ts';
import { typeOf } from './fill.ts';
import { type GroupProperties, groupSchema, groupTypeName, type MemberDeclaration } from './schema.ts';

const mapValues = <From, To>(map: Record<string, From>, change: (value: From, key: string) => To) =>
  Object.fromEntries(Object.entries(map).map(([key, value]) => [key, change(value, key)]));

/** The group with each member's properties as `change` makes them. */
function withProperties(
  types: ResourceType[],
  group: GroupProperties,
  change: (type: ResourceType, properties: Json, member: MemberDeclaration) => Json,
): GroupProperties {
  const resources = mapValues(group.resources, (member) => {
    const type = typeOf(types, member.type);
    const { properties, propertiesOn } = member;
    if (!type) return member;
    return {
      ...member,
      properties: properties === undefined ? undefined : change(type, properties, member),
      propertiesOn: propertiesOn && mapValues(propertiesOn, (one) => change(type, one, member)),
    };
  });
  return { ...group, resources };
}

/** Masking and filling find a property only under its schema's spelling. Unknown keys stay, to be reported. */
function respelled(type: ResourceType, properties: Json): Json {
  const { value, problems } = conform(type.schema, properties, []);
  return problems.length > 0 ? properties : (value as Json);
}

/** With placeholders in them, properties may not have the form that the type expects. */
function maskedMember(type: ResourceType, properties: Json, sensitive?: SensitiveRule[]): Json {
  try {
    return type.mask?.(properties, undefined, sensitive) ?? properties;
  } catch {
    return masked;
  }
}

/** The variables in use, each with how often it is put in as text. A number or a boolean counts as no secret. */
function usesOfVariables({ resources }: GroupProperties): Map<string, number> {
  const uses = new Map<string, number>();
  for (const [, name = '', form] of stringifyJson(resources).matchAll(
    /\{\{davit:var\.([\w-]+)(:number|:boolean)?\}\}/g,
  )) {
    uses.set(name, (uses.get(name) ?? 0) + (form ? 0 : 1));
  }
  return uses;
}

/** A variable is masked if any place where it is used is. So is an unused variable, which may be a removed member's password. */
function maskedGroup(types: ResourceType[], group: GroupProperties, sensitive?: SensitiveRule[]): JsonObject {
  const shown = withProperties(types, group, (type, properties, { options }) =>
    maskedMember(type, properties, united(sensitive, options?.sensitive)),
  );
  const [before, after] = [usesOfVariables(group), usesOfVariables(shown)];
  const isHidden = (name: string) => (after.get(name) ?? 0) < (before.get(name) ?? Number.POSITIVE_INFINITY);
  const variables =
    group.variables &&
    mapValues(group.variables, (values) => mapValues(values, (value, name) => (isHidden(name) ? masked : value)));
  return { ...shown, variables } as JsonObject;
}

/** The type of a group whose members are of these types. */
export function groupType(types: ResourceType[]): DeclaredType {
  const seconds = limits.groupSeconds;
  return {
    name: groupTypeName,
    description: 'Resources that depend on each other, rolled out to several connections in waves.',
    provider: { name: 'davit' },
    schema: groupSchema.transform((group) => withProperties(types, group, respelled)),
    timeouts: { create: seconds, update: seconds, delete: seconds },
    mask: (group, _render, sensitive) => maskedGroup(types, group as GroupProperties, sensitive),
    documents(group) {
      const { resources, ...rest } = group as GroupProperties;
      const members = Object.entries(resources).map(([key, member]) => [`resources.${key}`, member]);
      return new Map([['properties', rest], ...members] as [string, JsonObject][]);
    },
  };
}

export const withGroupType = (types: ResourceType[]): DeclaredType[] => [...types, groupType(types)];

export const isGroup = (resource: { type: string } | undefined): boolean => resource?.type === groupTypeName;
