import { refusedWrites } from '../support/faults/families.ts';
import { sweepOf } from '../support/faults/suite.ts';

await sweepOf([
  { title: 'manifest, read-only table', kind: 'manifest', family: refusedWrites },
  { title: 'named pool, read-only table', kind: 'named pool', family: refusedWrites },
]);
