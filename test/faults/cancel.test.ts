import { brokenCancels, cancels, distinctCancels } from '../support/faults/families.ts';
import { sweepOf } from '../support/faults/suite.ts';

await sweepOf([
  { title: 'manifest, cancelled', kind: 'manifest', family: cancels },
  { title: 'node template, cancelled', kind: 'node template', family: distinctCancels },
  { title: 'pool, cancelled', kind: 'pool', family: distinctCancels },
  { title: 'named pool, cancelled', kind: 'named pool', family: distinctCancels },
  { title: 'the cancel request', kind: 'adoption', family: brokenCancels },
]);
