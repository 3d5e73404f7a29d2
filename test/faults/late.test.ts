import { type Family, lateCopies, slowDuplicates } from '../support/faults/families.ts';
import { sweepOf } from '../support/faults/suite.ts';

// The other lives have the same writes to AWS.
const toProvider: Family = (listed) => lateCopies(listed.filter(({ aws }) => !aws));

await sweepOf([
  { title: 'manifest, late copies', kind: 'manifest', family: lateCopies },
  { title: 'wide manifest, late copies', kind: 'wide manifest', family: lateCopies },
  { title: 'node template, late copies', kind: 'node template', family: toProvider },
  { title: 'named pool, late copies', kind: 'named pool', family: lateCopies },
  { title: 'refusal, late copies', kind: 'refusal', family: lateCopies },
  { title: 'ClusterRole, slow duplicates', kind: 'ClusterRole', family: slowDuplicates },
  { title: 'refusal, slow duplicates', kind: 'refusal', family: slowDuplicates },
]);
