import { type HttpEvent, respond } from './http/respond.ts';
import { bareCatalog, currentCatalog } from './wiring/catalog.ts';
import { flows } from './wiring/flows.ts';
import { init } from './wiring/init.ts';
import { lambda } from './wiring/lambda.ts';
import { services } from './wiring/services.ts';

await init();

export const handler = lambda((event: HttpEvent) =>
  respond({ ...services, ...bareCatalog, flows }, event, currentCatalog),
);
