import { allConnections } from '../../shared/engine/connections.ts';
import type { Catalog } from '../../shared/engine/services.ts';
import { resourceTypes } from '../../shared/resource-types.ts';
import { services } from './services.ts';
import { settings } from './settings.ts';

/** Without the connections that stacks declare, for work that needs no connection. */
export const bareCatalog: Catalog = { types: resourceTypes, connections: settings.connections };

/** Read in each invocation, as a stack may add a connection and use it a moment later. */
export async function currentCatalog(): Promise<Catalog> {
  return { ...bareCatalog, connections: await allConnections(services, settings.connections) };
}
