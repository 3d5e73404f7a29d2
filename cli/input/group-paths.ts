// The paths in a group's file, which may differ by connection.
import { DavitError } from '../../shared/model/errors.ts';
import { isObject, type JsonObject } from '../../shared/model/json.ts';
import { asBlock, propertiesOf, valueAt } from './options.ts';

const placeholder = /\{\{davit:([^{}]*)\}\}/g;

export const holdsPlaceholder = (text: string): boolean => text.includes('{{davit:');

const refusal = (message: string) => new DavitError('InvalidRequest', message);

/** The connections on which a member is made: its own, else the rollout's, else the group's. */
export function connectionsOf(member: JsonObject, group: JsonObject): string[] {
  const named =
    valueAt(member, 'connection') ?? valueAt(propertiesOf(group), 'rollout') ?? valueAt(group, 'connection');
  const connections = [named].flat(3).filter((name) => typeof name === 'string');
  if (connections.length > 0) return [...new Set(connections)];
  throw refusal(
    'has a placeholder, so its connection must be known. Give the group a rollout or a connection, or pass -c.',
  );
}

function variableOn(connection: string, name: string, group: JsonObject): string {
  const variables = asBlock(asBlock(valueAt(propertiesOf(group), 'variables'))?.[connection]);
  const value = isObject(variables) && Object.hasOwn(variables, name) ? variables[name] : undefined;
  if (value === undefined || value === null) {
    throw refusal(`the variable ${name} has no value for ${connection}. Add it to properties.variables.${connection}.`);
  }
  if (typeof value === 'object') throw refusal(`the variable ${name} must be one value to stand in a path.`);
  return String(value);
}

/** Gives `overlays/prod` for `overlays/{{davit:connection}}`. A value that is put in is not expanded again. */
export function pathOn(connection: string, path: string, group: JsonObject): string {
  return path.replace(placeholder, (whole, name: string) => {
    if (name === 'connection') return connection;
    const [, variable] = /^var\.([\w-]+)$/.exec(name) ?? [];
    if (variable) return variableOn(connection, variable, group);
    throw refusal(`${whole} cannot stand in a path. Only {{davit:connection}} and {{davit:var.NAME}} can.`);
  });
}
