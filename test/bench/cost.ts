import assert from 'node:assert';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { builtTemplate, resourcesOf } from '../support/assembly.ts';
import { busOf } from '../support/bus.ts';
import { engineOn } from '../support/engine.ts';
import { definitionOf, stateAfter } from '../support/machines.ts';
import { davitIn, onFreshCluster, report } from './measuring.ts';
import { meteredStack } from './metered-stack.ts';

/** Dollars in us-east-1, with no free tier. Functions run on Arm. */
const prices = {
  transition: 0.025 / 1e3,
  expressRequest: 1 / 1e6 + 0.00001667 / 16,
  invocation: 0.2 / 1e6,
  gigabyteSecond: 0.0000133334,
  writeUnit: 0.625 / 1e6,
  readUnit: 0.125 / 1e6,
  request: 1 / 1e6,
  event: 1 / 1e6,
};
const minutesInMonth = 730 * 60;
/** How many resources the scheduled check is measured on. */
const checked = 10;

/** Walks the synthesized definition with what the steps answered. The start and the end count as one each. */
function transitionsOf(invocations): number {
  const reports = invocations.map(({ payload }) => JSON.parse(payload)).filter((report) => report?.left);
  if (reports.length === 0) return 0;
  const { StartAt, States } = definitionOf('CreateThenPoll');
  let [transitions, progress] = [2, undefined];
  for (let state = States[StartAt]; state; transitions++) {
    if (state.Type === 'Task') progress = reports.shift();
    state = States[stateAfter(state, progress)];
  }
  return transitions;
}

/** With `expressRequests`, the steps ran in that many Express executions, each billed as one second at 64 MB. */
function bill({ invocations, readUnits, writeUnits, events }, expressRequests = 0) {
  const used = {
    transition: expressRequests > 0 ? 0 : transitionsOf(invocations),
    expressRequest: expressRequests,
    invocation: invocations.length,
    gigabyteSecond: invocations.reduce(
      (sum, { milliseconds, given }) => sum + (Math.ceil(milliseconds) / 1000) * (given / 1024),
      0,
    ),
    writeUnit: writeUnits,
    readUnit: readUnits,
    request: invocations.filter(({ name }) => name === 'api').length,
    event: events,
  };
  const detail = Object.entries(used).flatMap(([unit, amount]) =>
    amount ? `${Number(amount.toFixed(2))} ${unit}s` : [],
  );
  return {
    ...used,
    dollars: Object.entries(used).reduce((sum, [unit, amount]) => sum + amount * prices[unit], 0),
    detail: detail.join(', '),
  };
}

export const cost = () =>
  onFreshCluster(async (cluster, folder) => {
    const stack = await meteredStack(cluster, folder);
    try {
      const davit = davitIn(folder, stack.env);
      const apply = (name: string) => {
        // As a type of its own, a role also passes through Read.
        const properties = { metadata: { name }, rules: [{ apiGroups: [''], resources: ['pods'], verbs: ['get'] }] };
        writeFileSync(join(folder, 'role.yaml'), JSON.stringify({ type: 'kubernetes_cluster_role', properties }));
        return davit(`apply ${name} -f role.yaml`);
      };
      await apply('warm');
      const one = bill(await stack.measure(() => apply('one')));
      report('State transitions of a one-object apply', one.transition, { most: 12 });
      report('Dollars per 1,000 one-object applies', one.dollars * 1000, { detail: one.detail });

      const sweep = () => busOf({ aws: stack.stack.aws, dataDir: stack.dataDir }).deliver('sweep', {});
      const minute = bill(await stack.measure(sweep));
      const fixed = ['AWS::KMS::Key', 'AWS::CloudWatch::Alarm'].map(
        (type) => `${resourcesOf(builtTemplate(), type).length} ${type}`,
      );
      report('Dollars of use per idle month', minute.dollars * minutesInMonth, {
        detail: `each minute ${minute.detail}; not priced: ${fixed.join(', ')}`,
      });

      // A round of the scheduled check, with the sweep's time for starting and pacing it.
      for (let index = 2; index < checked; index++) await apply(`more-${index}`);
      const { store } = engineOn(stack.stack, {});
      async function round() {
        await store.rounds.change('drift', () => ({ startedAt: 0 }));
        return stack.measure(sweep);
      }
      await round();
      const usage = await round();
      assert.equal(usage.invocations.filter(({ name }) => name === 'finish').length, checked);
      const { execution } = (await davit('history one')).items[0];
      assert.match(execution, /:express:/);
      const checks = bill(usage, checked);
      report('Dollars per month to check one resource hourly', (checks.dollars / checked) * 730, {
        most: 0.05,
        detail: `for ${checked}: ${checks.detail}`,
      });
    } finally {
      await stack.stop();
    }
  });
