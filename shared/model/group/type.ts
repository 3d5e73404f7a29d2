import { conform } from '../input/conform.ts';
import { type Json, type JsonObject, stringifyJson } from '../json.ts';
import { limits } from '../limits.ts';
import { masked } from '../operation.ts';
import type { DeclaredType, ResourceType } from '../resource-type.ts';
import { typeOf } from './fill.ts';
import { type GroupProperties, groupSchema, groupTypeName } from './schema.ts';

const mapValues = <From, To>(map: Record<string, From>, change: (value: From, key: string) => To) =>
  Object.fromEntries(Object.entries(map).map(([key, value]) => [key, change(value, key)]));

/** The group with each member's properties as `change` makes them. */
function withProperties(
  types: ResourceType[],
  group: GroupProperties,
  change: (type: ResourceType, properties: Json) => Json,
): GroupProperties {
  const resources = mapValues(group.resources, (member) => {
    const type = typeOf(types, member.type);
    const { properties, propertiesOn } = member;
    if (!type) return member;
    return {
      ...member,
      properties: properties === undefined ? undefined : change(type, properties),
      propertiesOn: propertiesOn && mapValues(propertiesOn, (one) => change(type, one)),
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
function maskedMember(type: ResourceType, properties: Json): Json {
  try {
    return type.mask?.(properties) ?? properties;
  } catch {
    return masked;
  }
}

/** A variable is masked if any place where it is used is. */
function maskedGroup(types: ResourceType[], group: GroupProperties): JsonObject {
  const shown = withProperties(types, group, maskedMember);
  const [before = [], after = []] = [group, shown].map(({ resources }) =>
    [...stringifyJson(resources).matchAll(/\{\{davit:var\.([\w-]+)(:number|:boolean)?\}\}/g)].flatMap(
      ([, name, form]) => (form ? [] : name),
    ),
  );
  const uses = (names: (string | undefined)[], name: string) => names.filter((other) => other === name).length;
  const hidden = new Set([...new Set(before)].filter((name = '') => uses(after, name) < uses(before, name)));
  const variables =
    group.variables &&
    mapValues(group.variables, (values) => mapValues(values, (value, name) => (hidden.has(name) ? masked : value)));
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
    mask: (group) => maskedGroup(types, group as GroupProperties),
    documents(group) {
      const { resources, ...rest } = group as GroupProperties;
      const members = Object.entries(resources).map(([key, member]) => [`resources.${key}`, member]);
      return new Map([['properties', rest], ...members] as [string, JsonObject][]);
    },
  };
}

export const withGroupType = (types: ResourceType[]): DeclaredType[] => [...types, groupType(types)];

export const isGroup = (resource: { type: string } | undefined): boolean => resource?.type === groupTypeName;
