import { retriedFaults, slowDuplicates } from '../support/faults/families.ts';
import { sweepOf } from '../support/faults/suite.ts';

const kinds = ['reviewed apply', 'reviewed create and delete', 'reviewed pool'];
await sweepOf([
  ...kinds.map((kind) => ({ title: kind, kind, family: retriedFaults })),
  { title: 'reviewed apply, slow duplicates', kind: 'reviewed apply', family: slowDuplicates },
]);
