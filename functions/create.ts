import { createStep } from '../shared/engine/run/create.ts';
import { stepHandler } from './wiring/step.ts';

export const handler = stepHandler(createStep);
