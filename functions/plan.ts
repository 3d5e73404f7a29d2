import { planStep } from '../shared/engine/plan/plan.ts';
import { admit } from '../shared/engine/requests/admit.ts';
import { stepHandler } from './wiring/step.ts';

export const handler = stepHandler({ ...planStep, admit });
