import { readStep } from '../shared/engine/run/read.ts';
import { stepHandler } from './wiring/step.ts';

export const handler = stepHandler(readStep);
