import { retriedFaults, slowDuplicates } from '../support/faults/families.ts';
import { sweepOf } from '../support/faults/suite.ts';

const kinds = ['revisions', 'revisions by bus', 'node template revisions'];
await sweepOf([
  ...kinds.map((kind) => ({ title: kind, kind, family: retriedFaults })),
  { title: 'revisions, slow duplicates', kind: 'revisions', family: slowDuplicates },
]);
