import { runStep, type Step } from '../../shared/engine/step/step.ts';
import type { Progress } from '../../shared/model/progress.ts';
import { catalog, settings } from './catalog.ts';
import { credential, vault } from './credentials.ts';
import { lambda, logger } from './lambda.ts';
import { withReleasedDefinitions } from './released-executions.ts';
import { invokeRenderer } from './renderer.ts';
import { services } from './services.ts';

const { secrets, chartRepositories } = settings;
const stepServices = { ...services, ...catalog, credential, vault, secrets, chartRepositories, invokeRenderer };

export function stepHandler(step: Step) {
  return lambda(async (input: Progress, signal) => {
    const started = Date.now();
    const run = (progress: Progress) => runStep(step, stepServices, progress, signal);
    const progress = await withReleasedDefinitions(step.name, services, input, run);
    const { operation, planned, stage, left, waitSeconds, error } = progress;
    const facts = { operation, planned, stage, left, waitSeconds, code: error?.code };
    logger.info('Step ended', { ...facts, milliseconds: Date.now() - started });
    return progress;
  });
}
