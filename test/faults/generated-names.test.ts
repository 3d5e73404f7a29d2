import { sweepOf } from '../support/faults/suite.ts';

await sweepOf(['generated ClusterRole']);
