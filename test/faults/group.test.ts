import { faultsOf } from '../support/faults/families.ts';
import { sweepOf } from '../support/faults/suite.ts';

await sweepOf([{ title: 'group', kind: 'group', family: faultsOf, polls: true }]);
