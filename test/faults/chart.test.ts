import { faultsOf } from '../support/faults/families.ts';
import { sweepOf } from '../support/faults/suite.ts';

await sweepOf([{ title: 'chart', kind: 'chart', family: faultsOf, polls: true }]);
