import { sweepOf } from '../support/faults/suite.ts';

await sweepOf(['manifest', 'wide manifest', 'adoption']);
