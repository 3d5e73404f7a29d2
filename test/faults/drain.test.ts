import { distinctCancels, faultsOf } from '../support/faults/families.ts';
import { sweepOf } from '../support/faults/suite.ts';

await sweepOf(
  [
    { title: 'drained pool', kind: 'drained pool', family: faultsOf, polls: true },
    { title: 'drained pool, cancelled', kind: 'drained pool', family: distinctCancels, polls: true },
  ],
  { withNodes: true },
);
