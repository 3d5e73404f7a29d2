import { once } from 'node:events';
import { readdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { QueryCommand } from '@aws-sdk/client-dynamodb';
import { afterAll } from 'vitest';
import { startSimulatedRancher } from '../../../infra/local/simulated/rancher/rancher.ts';
import { editedAssembly, resourcesOf } from '../assembly.ts';
import { clientsFor, localNames } from '../aws.ts';
import { busOf } from '../bus.ts';
import { startCluster } from '../cluster.ts';
import { sharedCluster, temporaryFolder } from '../davit.ts';
import { token } from '../node-templates.ts';
import { nodesIn } from '../pool-nodes.ts';
import { chartsOn } from '../releases.ts';
import { secretKey, simulatedScaleway } from '../scaleway.ts';
import { davitInSimulatedTime } from '../simulated-time.ts';
import { aws, service } from './peers.ts';
import { Wire } from './wire.ts';

/** So long that no check disturbs the calls that are counted. */
export const driftCheckMinutes = 1e6;

/**
 * For a test file's top level: the three providers and CloudFormation's bucket, and a stack's way to them and to AWS.
 * With `sweepToo`, the sweep's calls pass the wire as well, and it runs only when a test says so. With
 * `withNodes`, pools can have Nodes, in a control plane of their own.
 */
export async function wiredServices({ sweepToo = false, withNodes = false } = {}) {
  const [wire, folder, cluster] = [new Wire(), temporaryFolder(), sharedCluster()];
  const rancher = await startSimulatedRancher({ token, seconds: 0 });
  const timing = { clusterSeconds: 0, scalingSeconds: 4, deletingSeconds: 4 };
  const scaleway = await simulatedScaleway({ ...timing, failingTypes: ['gp1_xl'] });
  const answers = [];
  const bucket = createServer(async (request, response) => {
    answers.push(await json(request));
    response.end();
  });
  await once(bucket.listen(0, '127.0.0.1'), 'listening');
  afterAll(async () => {
    wire.close();
    bucket.close().closeAllConnections();
    await rancher.close();
  });

  function written(name: string, text: string) {
    writeFileSync(join(folder, name), text);
    return { file: join(folder, name) };
  }
  async function wiredConfig({ config }) {
    const { server, 'certificate-authority-data': ca } = config.clusters[0].cluster;
    const tapped = await wire.tap(service('Kubernetes', server, Buffer.from(ca, 'base64')));
    return {
      ...config,
      clusters: [{ name: 'sandbox', cluster: { server: tapped, 'insecure-skip-tls-verify': true } }],
    };
  }
  const plane = withNodes && (await startCluster());
  const through = async (provider: string, url: string) => ({ provider, url: await wire.tap(service(provider, url)) });
  const connections = {
    kubernetes: {
      provider: 'kubernetes',
      kubeconfig: written('config', JSON.stringify(await wiredConfig(cluster))),
    },
    rancher: { ...(await through('rancher', rancher.url)), token: written('token', token) },
    scaleway: { ...(await through('scaleway', scaleway.url)), secretKey: written('key', secretKey), region: 'fr-par' },
  };

  let endpoint: string;
  const endpoints = {};
  const callers = ['api', 'events', 'cloudformation', 'plan', 'create', 'read', 'update', 'delete', 'finish', 'group'];
  for (const name of sweepToo ? [...callers, 'sweep'] : callers) {
    endpoints[`Davit ${name}`] = await wire.tap(aws(name, () => endpoint));
  }
  const assembly = editedAssembly(folder, (template) => {
    for (const { Properties } of resourcesOf(template, 'AWS::Lambda::Function')) {
      const url = endpoints[Properties.Description];
      if (url) Properties.Environment.Variables.AWS_ENDPOINT_URL = url;
    }
    // The tests fire the schedule themselves, and so know when it was needed.
    for (const { Properties } of resourcesOf(template, 'AWS::Events::Rule')) {
      const rescues = Properties.EventPattern?.source?.includes('aws.states');
      if (Properties.ScheduleExpression || (sweepToo && rescues)) Properties.Targets = [];
    }
  });
  const responseUrl = await wire.tap(service('CloudFormation', `http://127.0.0.1:${bucket.address().port}`));
  const { table } = localNames();
  const views = {
    cluster,
    namespace: await cluster.namespace(),
    rancher,
    scaleway,
    nodes: plane && nodesIn(plane, scaleway, await wiredConfig(plane)),
    answers,
    charts: chartsOn(cluster),
  };

  return {
    ...views,
    wire,
    settings: { connections, assembly, driftCheckMinutes, log: () => {} },
    /** Joins a stack that was started with these settings. */
    around(davit) {
      endpoint = davit.stack.aws.endpoint;
      const { deliver, about: eventsAbout } = busOf({ aws: davit.stack.aws, dataDir: davit.dataDir });
      const holds = (path: string) => readdirSync(join(davit.dataDir, path)).length > 0;
      /** Waits until nothing runs. It asks no function, whose calls would be counted. */
      async function quiet() {
        while (wire.inFlight > 0 || holds('executions/running') || holds('queues/invocations')) await sleep(4);
      }
      async function sweep(secondsLater = 100) {
        davit.skip?.(secondsLater);
        await deliver('sweep', {});
        await quiet();
      }
      const { dynamodb } = clientsFor(davit.stack.aws);
      async function newestOperation(resource: string): Promise<string> {
        const key = {
          KeyConditionExpression: 'pk = :pk',
          ExpressionAttributeValues: { ':pk': { S: `operation#${resource}` } },
        };
        const { Items } = await dynamodb.send(
          new QueryCommand({ TableName: table, ...key, ScanIndexForward: false, Limit: 1 }),
        );
        return `${resource}.${Items[0].sk.S}`;
      }
      return { ...views, wire, davit, responseUrl, deliver, eventsAbout, quiet, sweep, newestOperation };
    },
  };
}

/** For a test file's top level: a stack in simulated time whose every outbound call passes the wire. */
export async function wiredWorld(options?) {
  const { settings, around } = await wiredServices(options);
  return around(await davitInSimulatedTime(settings.connections, settings));
}
