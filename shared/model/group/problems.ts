// What is wrong with a group, as far as its declaration alone can tell. Every function here is pure.
import { closest } from 'fastest-levenshtein';
import { allows, type Connections } from '../connection.ts';
import { DavitError, someOf } from '../errors.ts';
import { conform } from '../input/conform.ts';
import { pathText, tryInput } from '../input/read-input.ts';
import { limits } from '../limits.ts';
import { memberName } from '../names.ts';
import type { ResourceType } from '../resource-type.ts';
import { fillMember, holdsStandIn, isOutputReference, ownValue, placeholdersOf, typeOf } from './fill.ts';
import {
  type DeclaredMember,
  declaredTwice,
  keyIn,
  type Member,
  membersOf,
  type Needs,
  needsOf,
  sortByDependency,
  wavesOf,
} from './members.ts';
import { type GroupProperties, groupTypeName, type MemberDeclaration } from './schema.ts';

interface Group {
  name: string;
  /** The rollout's default. Empty if the group needs none. */
  connection: string;
  properties: GroupProperties;
  types: ResourceType[];
  connections: Connections;
}

const placeOf = (key: string) => `properties.resources.${key}`;
const guess = (name: string, known: string[]) => (known.length > 0 ? ` Did you mean ${closest(name, known)}?` : '');
const rolloutOf = ({ properties, connection }: Group) => wavesOf(properties, connection).flat().filter(Boolean);

export function groupProblems(group: Group): string[] {
  const { properties, types } = group;
  const declarations = Object.entries(properties.resources);
  const rollout = rolloutOf(group);
  const size = declarations.reduce((sum, [, { connection }]) => sum + (connection ? 1 : rollout.length), 0);
  if (size > limits.members) {
    const cause = `members times connections come to ${size}, and the limit is ${limits.members}`;
    return [`properties.resources: ${cause}. Split the group.`];
  }

  const problems = connectionProblems(group);
  const needs = new Map<string, Needs>();
  for (const [key, member] of declarations) {
    problems.push(
      ...within(key, () => {
        const placeholders = placeholdersOf(types, member);
        needs.set(key, needsOf(key, member.dependsOn, placeholders));
        return [...memberProblems(group, key, member), ...placeholderProblems(group, key, member, placeholders)];
      }),
    );
  }
  const members = membersOf(group, properties, needs);
  return [...new Set([...problems, ...cycles(needs), ...waveProblems(members), ...contentProblems(group, members)])];
}

/** A text that cannot be parsed throws, and must not hide the other members' problems. */
function within(key: string, find: () => string[]): string[] {
  try {
    return find();
  } catch (error) {
    if (error instanceof DavitError) return [`${placeOf(key)}.properties.${error.message}`];
    throw error;
  }
}

function connectionProblems({ name, connection, properties, connections }: Group): string[] {
  const known = Object.keys(connections).filter((one) => allows(connections[one] ?? {}, name));
  const own = Object.entries(properties.resources).flatMap(([key, member]) =>
    member.connection ? [[`${placeOf(key)}.connection`, member.connection]] : [],
  );
  const inWaves = properties.rollout?.flatMap((wave, at) =>
    wave.map((one, index) => [`properties.rollout[${at}][${index}]`, one]),
  );
  const used = inWaves ?? (connection ? [['connection', connection]] : []);
  const names = [...used, ...own].map(([, one = '']) => one);
  return [
    ...[...used, ...own].flatMap(([place, one = '']) =>
      Object.hasOwn(connections, one) ? [] : `${place}: there is no connection called ${one}.${guess(one, known)}`,
    ),
    ...used.flatMap(([place, one = ''], at) => (names.indexOf(one) < at ? `${place}: ${one} is listed twice.` : [])),
    // A connection may leave the rollout for a while, and keep its variables.
    ...Object.keys(properties.variables ?? {}).flatMap((one) =>
      Object.hasOwn(connections, one) || names.includes(one)
        ? []
        : `properties.variables.${one}: there is no connection called ${one}.${guess(one, names)}`,
    ),
  ];
}

function memberProblems(group: Group, key: string, member: MemberDeclaration): string[] {
  const { types, connections, properties } = group;
  const [place, keys, type] = [placeOf(key), Object.keys(properties.resources), typeOf(types, member.type)];
  const on = member.connection ? [member.connection] : rolloutOf(group);
  const tooLong = on.map((connection) => memberName(group.name, connection, key)).find(({ length }) => length > 128);
  const unfit = on.filter(
    (one) => (ownValue(connections, one)?.provider ?? type?.provider.name) !== type?.provider.name,
  );
  const lacking = on.filter((one) => (ownValue(member.propertiesOn, one) ?? member.properties) === undefined);
  const typeNames = types.map(({ name }) => name);
  return [
    member.type === groupTypeName && `${place}.type: a group cannot be a member of a group.`,
    !type &&
      member.type !== groupTypeName &&
      `${place}.type: there is no ${member.type}.${guess(member.type, typeNames)}`,
    type &&
      unfit.length > 0 &&
      `${place}: needs a ${type.provider.name} connection, unlike ${someOf(unfit)}. Give it one.`,
    tooLong &&
      `${place}: its name would be ${tooLong}, which is over 128 characters. Shorten the key or the group's name.`,
    lacking.length > 0 && `${place}.properties: is required${member.propertiesOn ? ` on ${someOf(lacking)}` : ''}`,
    member.options?.only && `${place}.options.only: is an option of the group.`,
    ...(member.dependsOn ?? []).map(
      (other, at) =>
        !keys.includes(other) && `${place}.dependsOn[${at}]: there is no member ${other}.${guess(other, keys)}`,
    ),
  ].flatMap((problem) => problem || []);
}

function placeholderProblems(group: Group, key: string, member: MemberDeclaration, placeholders: string[]): string[] {
  const { resources, variables } = group.properties;
  const rollout = rolloutOf(group);
  const on = member.connection ? [member.connection] : rollout;

  function causeOf(name: string): string | undefined {
    if (name === 'connection') return undefined;
    if (name.startsWith('var.')) {
      const lacking = on.filter((one) => ownValue(ownValue(variables, one), name.slice('var.'.length)) === undefined);
      return lacking.length > 0 ? `has no value on ${someOf(lacking)}. Add it to properties.variables.` : undefined;
    }
    if (!isOutputReference(name)) return 'is none of connection, var.NAME and MEMBER.OUTPUT.';
    const [other, output] = [keyIn(name), name.slice(keyIn(name).length + 1)];
    const source = ownValue(resources, other);
    if (!source) return `names no member.${guess(other, Object.keys(resources))}`;
    const outputs = Object.keys(source.outputs ?? {});
    if (!outputs.includes(output)) return `is not among the outputs of ${other}.${guess(output, outputs)}`;
    const isAmbiguous = !source.connection && rollout.length > 1 && !on.every((one) => rollout.includes(one));
    return isAmbiguous ? `is ambiguous, as ${other} is on several connections and ${key} on none of them.` : undefined;
  }
  return placeholders.flatMap((name) => {
    const cause = causeOf(name);
    return cause ? `${placeOf(key)}: {{davit:${name}}} ${cause}` : [];
  });
}

/** Each stuck key waits for another stuck key, so following them always leads into a cycle. */
function cycles(needs: Map<string, Needs>): string[] {
  const { stuck } = sortByDependency(needs, ({ after }) => after);
  const seen = new Set<string>();
  return [...stuck.keys()].flatMap((start) => {
    const path: string[] = [];
    let key = start;
    for (; !seen.has(key); [key = ''] = stuck.get(key) ?? []) {
      seen.add(key);
      path.push(key);
    }
    if (!path.includes(key)) return [];
    return `${placeOf(key)}: is in a cycle of dependencies: ${[...path.slice(path.indexOf(key)), key].join(' -> ')}.`;
  });
}

function waveProblems(members: Member[]): string[] {
  const byName = new Map(members.map((member) => [member.name, member]));
  return members.flatMap(({ key, connection, wave, dependsOn }) => {
    const later = dependsOn.map((name) => byName.get(name)).find((other) => other && other.wave > wave);
    return later ? `${placeOf(key)}: on ${connection}, it depends on ${later.key}, which comes in a later wave.` : [];
  });
}

/** Checks each key on its first connection only, as parsing is slow. Each member's plan checks the rest before any write. */
function contentProblems({ properties, types }: Group, members: DeclaredMember[]): string[] {
  const declarers = new Map<string, Member>();
  const firsts = new Map(members.toReversed().map((member) => [member.key, member]));
  return [...firsts.values()].toReversed().flatMap((member) =>
    within(member.key, () => {
      const type = typeOf(types, member.type);
      const filled = fillMember(types, properties, member, {});
      if (!type || filled.properties === undefined || filled.problems.length > 0) return filled.problems;
      const place = `${placeOf(member.key)}.properties`;
      const input = tryInput(type.schema, filled.properties, place);
      if ('problems' in input) {
        // The stand-in for an output may be what is invalid, so only the keys can be judged.
        if (Object.keys(member.sources).length === 0) return input.problems;
        const { problems } = conform(type.schema, filled.properties, []);
        return problems.map(({ path, message }) => `${pathText(place, path)}: ${message}`);
      }
      return [...(type.documents?.(input.value, []).keys() ?? [])].flatMap((id) => {
        const first = declarers.get(`${member.connection} ${id}`);
        declarers.set(`${member.connection} ${id}`, first ?? member);
        return first && !holdsStandIn(id) ? declaredTwice(id, first, member) : [];
      });
    }),
  );
}
