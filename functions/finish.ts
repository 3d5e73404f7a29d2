import { finishStep } from '../shared/engine/finish/finish.ts';
import type { Progress } from '../shared/model/progress.ts';
import { init } from './wiring/init.ts';
import { lambda } from './wiring/lambda.ts';
import { notifier } from './wiring/notifier.ts';
import { withReleasedDefinitions } from './wiring/released-executions.ts';
import { services } from './wiring/services.ts';

const finish = (progress: Progress) => finishStep({ ...services, notifier }, progress);

await init();

export const handler = lambda((input: Progress) => withReleasedDefinitions('finish', services, input, finish));
