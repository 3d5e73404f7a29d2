import { sweep } from '../shared/engine/sweep.ts';
import { flows } from './wiring/flows.ts';
import { lambda } from './wiring/lambda.ts';
import { services } from './wiring/services.ts';

export const handler = lambda(() => sweep({ ...services, flows }));
