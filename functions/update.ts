import { updateStep } from '../shared/engine/run/update.ts';
import { stepHandler } from './wiring/step.ts';

export const handler = stepHandler(updateStep);
