import { createStep } from '../shared/engine/work/steps.ts';
import { stepHandler } from './wiring/step.ts';

export const handler = stepHandler(createStep);
