import { runGroupStep } from '../shared/engine/group/step.ts';
import type { Progress } from '../shared/model/progress.ts';
import { currentCatalog } from './wiring/catalog.ts';
import { flows } from './wiring/flows.ts';
import { lambda, logStep } from './wiring/lambda.ts';
import { services } from './wiring/services.ts';

export const handler = lambda((progress: Progress) =>
  logStep(async () => runGroupStep({ ...services, ...(await currentCatalog()), flows }, progress)),
);
