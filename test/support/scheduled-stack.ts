import { writeFileSync } from 'node:fs';
import { afterAll, afterEach } from 'vitest';
import { editedAssembly, resourcesOf } from './assembly.ts';
import { busOf } from './bus.ts';
import { connectionTo, sharedCluster, temporaryFolder } from './davit.ts';
import { startRelay } from './relay.ts';
import { davitInSimulatedTime } from './simulated-time.ts';

/** For a test file's top level: a stack in simulated time, behind a relay, whose schedule fires only when told to. */
export async function davitOnSchedule(settings = {}) {
  const cluster = sharedCluster();
  const folder = temporaryFolder();
  const relay = await startRelay(cluster, `${folder}/kubeconfig`);
  afterAll(relay.close);
  afterEach(() => {
    relay.meddle = () => undefined;
  });
  const assembly = editedAssembly(folder, (template) => {
    const rules = resourcesOf(template, 'AWS::Events::Rule');
    rules.find(({ Properties }) => Properties.ScheduleExpression).Properties.ScheduleExpression = 'rate(99 minutes)';
  });
  const setSecret = (value: string) => writeFileSync(`${folder}/secret`, value);
  setSecret('planted-first');

  const connections = {
    kubernetes: connectionTo(relay),
    open: { ...connectionTo(relay), showForeignValues: true, allow: ['open-*'] },
  };
  const secrets = { db: { file: `${folder}/secret` } };
  const davit = await davitInSimulatedTime(connections, { assembly, secrets, ...settings });
  const bus = busOf({ aws: davit.stack.aws, dataDir: davit.dataDir });

  return {
    cluster,
    davit,
    relay,
    bus,
    connections,
    setSecret,
    history: async (name: string) => (await davit.request('GET', `/v1/resources/${name}/operations`)).body.items,
    /** Moves the clock on, and fires the schedule. */
    minutesLater(minutes: number) {
      davit.skip(minutes * 60);
      return bus.deliver('sweep', { source: 'aws.events', 'detail-type': 'Scheduled Event', detail: {} });
    },
    /** The writes that reach the cluster from Davit while this runs. */
    async writesDuring(act) {
      const from = relay.requests.length;
      await act();
      return relay.requests.slice(from).filter(({ writes }) => writes);
    },
  };
}
