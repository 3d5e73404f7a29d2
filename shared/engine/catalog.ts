import { closest } from 'fastest-levenshtein';
import { allows, type Connection } from '../model/connection.ts';
import { DavitError } from '../model/errors.ts';
import { ownValue, typeOf } from '../model/group/fill.ts';
import { groupTypeName } from '../model/group/schema.ts';
import { groupType } from '../model/group/type.ts';
import type { DeclaredType, ResourceType } from '../model/resource-type.ts';
import type { Catalog } from './services.ts';

export function typeNamed({ types }: Catalog, name: string): ResourceType {
  const type = typeOf(types, name);
  if (type) return type;
  const names = [...types.map((candidate) => candidate.name), groupTypeName];
  throw new DavitError(
    'InvalidRequest',
    `type: there is no ${JSON.stringify(name)}. Did you mean ${closest(name, names)}? The types are ${names.join(', ')}.`,
  );
}

/** As `typeNamed`, for code that handles a group as it does any resource. */
export function declaredType(catalog: Catalog, name: string): DeclaredType {
  return name === groupTypeName ? groupType(catalog.types) : typeNamed(catalog, name);
}

export function importingOf({
  name,
  importing,
}: Pick<ResourceType, 'name' | 'importing'>): NonNullable<ResourceType['importing']> {
  if (importing) return importing;
  throw new DavitError('InvalidRequest', `A ${name} cannot be imported. Declare it, and apply with adopt (--adopt).`);
}

type OfProvider = Pick<DeclaredType, 'provider'>;

/** The named connection, provided that it suits the type and that the resource may use it. */
export function connectionNamed(
  catalog: Catalog,
  name: string,
  type: OfProvider,
  resource: string,
  field = 'connection',
): Connection {
  const connection = ownValue(catalog.connections, name);
  if (connection?.provider !== type.provider.name) {
    const missing = `${field}: there is no ${type.provider.name} connection called ${JSON.stringify(name)}.`;
    throw new DavitError('InvalidRequest', `${missing} ${offer(fitting(catalog, type, resource))}`);
  }
  if (!allows(connection, resource)) {
    throw new DavitError('AccessDenied', `Connection ${name} does not allow ${resource}. See its allow list.`);
  }
  return connection;
}

/** The connection to use when a request names none. */
export function onlyConnection(catalog: Catalog, type: DeclaredType, resource: string): string {
  const names = fitting(catalog, type, resource);
  if (names.length === 1 && names[0]) return names[0];
  throw new DavitError('InvalidRequest', `connection: ${resource} needs a ${type.provider.name} one. ${offer(names)}`);
}

function fitting({ connections }: Catalog, type: OfProvider, resource: string): string[] {
  return Object.entries(connections)
    .filter(([, connection]) => connection.provider === type.provider.name && allows(connection, resource))
    .map(([name]) => name);
}

function offer(names: string[]): string {
  return names.length > 0 ? `Choose one of ${names.join(', ')}.` : "Declare one in Davit's configuration.";
}
