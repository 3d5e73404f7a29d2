import type { Catalog } from '../../shared/engine/services.ts';
import { type Settings, settingsVariable } from '../../shared/model/connection.ts';
import { resourceTypes } from '../../shared/resource-types.ts';
import { setting } from './services.ts';

export const settings: Settings = JSON.parse(setting(settingsVariable));

export const catalog: Catalog = { types: resourceTypes, connections: settings.connections };
