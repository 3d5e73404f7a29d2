import { beforeAll, describe, test } from 'vitest';
import { defineWidgets, expectConvergence, makers } from '../support/convergence/trial.ts';
import { davitOnSharedCluster } from '../support/davit.ts';

const world = davitOnSharedCluster();
const count = 4;

beforeAll(() => defineWidgets(world.cluster));

describe('changed objects of the common kinds end as if they were made afresh', () => {
  test('when Davit made them', () => expectConvergence(world, { maker: 'Davit', count: count * 2 }));

  describe.for(Object.keys(makers).filter((maker) => maker !== 'Davit'))('when %s made them', (maker) => {
    test('and the change adopts them', () => expectConvergence(world, { maker, count }));
    test('and they were adopted before', () => expectConvergence(world, { maker, first: 'adopt', count }));
    test('and they were imported before', () => expectConvergence(world, { maker, first: 'import', count }));
  });
});
