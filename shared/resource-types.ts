import type { ResourceType } from './model/resource-type.ts';

/** The one place where providers meet the engine. */
export const resourceTypes: ResourceType[] = [];
