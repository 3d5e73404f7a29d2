import { retriedFaults } from '../support/faults/families.ts';
import { sweepOf } from '../support/faults/suite.ts';

const kinds = ['health', 'suspension by bus', 'suspension'];
await sweepOf(kinds.map((kind) => ({ title: kind, kind, family: retriedFaults })));
