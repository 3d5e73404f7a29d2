import { prepareSchemas } from './http/prepare-schemas.ts';
import { type HttpEvent, respond } from './http/respond.ts';
import { bareCatalog, currentCatalog } from './wiring/catalog.ts';
import { flows, prepareFlows } from './wiring/flows.ts';
import { init } from './wiring/init.ts';
import { lambda } from './wiring/lambda.ts';
import { services } from './wiring/services.ts';

await init(prepareFlows(), prepareSchemas());

export const handler = lambda((event: HttpEvent) =>
  respond({ ...services, ...bareCatalog, flows }, event, currentCatalog),
);
