import { runStep, type Step } from '../../shared/engine/step/step.ts';
import type { Progress } from '../../shared/model/progress.ts';
import { catalog, settings } from './catalog.ts';
import { credential, vault } from './credentials.ts';
import { lambda, logStep } from './lambda.ts';
import { withReleasedDefinitions } from './released-executions.ts';
import { invokeRenderer } from './renderer.ts';
import { services } from './services.ts';

const { secrets, chartRepositories } = settings;
const stepServices = { ...services, ...catalog, credential, vault, secrets, chartRepositories, invokeRenderer };

export function stepHandler(step: Step) {
  return lambda((input: Progress, signal) => {
    const run = (progress: Progress) => runStep(step, stepServices, progress, signal);
    return logStep(() => withReleasedDefinitions(step.name, services, input, run));
  });
}
