import { runStep, type Step } from '../../shared/engine/step/step.ts';
import type { Progress } from '../../shared/model/progress.ts';
import { resourceTypes } from '../../shared/resource-types.ts';
import { currentCatalog } from './catalog.ts';
import { credential, vault } from './credentials.ts';
import { init } from './init.ts';
import { lambda, logStep } from './lambda.ts';
import { withReleasedDefinitions } from './released-executions.ts';
import { invokeRenderer, prepareRenderer } from './renderer.ts';
import { services } from './services.ts';
import { settings } from './settings.ts';

const { secrets, chartRepositories } = settings;
const stepServices = { ...services, credential, vault, secrets, chartRepositories, invokeRenderer };

const providers = new Set(resourceTypes.map(({ provider }) => provider));
await init(prepareRenderer(), ...[...providers].flatMap((provider) => provider.load?.() ?? []));

export function stepHandler(step: Step) {
  return lambda((input: Progress, signal) => {
    const run = async (progress: Progress) =>
      runStep(step, { ...stepServices, ...(await currentCatalog()) }, progress, signal);
    return logStep(() => withReleasedDefinitions(step.name, services, input, run));
  });
}
