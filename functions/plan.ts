import { planStep } from '../shared/engine/planning/plan-step.ts';
import { stepHandler } from './wiring/step.ts';

export const handler = stepHandler(planStep);
