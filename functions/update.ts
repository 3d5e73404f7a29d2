import { updateStep } from '../shared/engine/work/steps.ts';
import { stepHandler } from './wiring/step.ts';

export const handler = stepHandler(updateStep);
