import type { Catalog } from '../../shared/engine/services.ts';
import { connectionsVariable } from '../../shared/model/connection.ts';
import { resourceTypes } from '../../shared/resource-types.ts';
import { setting } from './environment.ts';

export const catalog: Catalog = { types: resourceTypes, connections: JSON.parse(setting(connectionsVariable)) };
