import { deleteStep } from '../shared/engine/run/delete.ts';
import { stepHandler } from './wiring/step.ts';

export const handler = stepHandler(deleteStep);
