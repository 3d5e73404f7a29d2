import { retriedFaults } from '../support/faults/families.ts';
import { sweepOf } from '../support/faults/suite.ts';

// To delete what was half imported rightly leaves the rest, so these lives never give up.
await sweepOf([
  { title: 'manifest, import and refresh', kind: 'imported manifest', family: retriedFaults },
  { title: 'pool, import', kind: 'imported pool', family: retriedFaults },
]);
