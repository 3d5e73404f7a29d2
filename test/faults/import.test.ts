import { type Family, faultsOf } from '../support/faults/families.ts';
import { sweepOf } from '../support/faults/suite.ts';

// To delete what was half imported rightly leaves the rest, so these lives never give up.
const family: Family = (listed) => faultsOf(listed).filter(({ givesUp }) => !givesUp);

await sweepOf([
  { title: 'manifest, import and refresh', kind: 'imported manifest', family },
  { title: 'pool, import', kind: 'imported pool', family },
]);
