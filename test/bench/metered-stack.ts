import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { BroadcastChannel } from 'node:worker_threads';
import { editedAssembly, resourcesOf } from '../support/assembly.ts';
import { startDavit } from '../support/stack.ts';

const sizeOf = (item = {}) =>
  Object.entries(item).reduce(
    (sum, [name, { S, N, B }]) => sum + name.length + Buffer.byteLength(S ?? N ?? B, B ? 'base64' : 'utf8'),
    0,
  );
const units = (bytes: number, unit: number) => Math.max(Math.ceil(bytes / unit), 1);

/** What DynamoDB would charge for a call. */
function charge(usage, items: Map<string, object>, operation: string, input, output): void {
  if (operation === 'GetItem') usage.readUnits += units(sizeOf(output.Item), 4096);
  else if (operation === 'Query')
    usage.readUnits += units(
      (output.Items ?? []).reduce((sum, item) => sum + sizeOf(item), 0),
      4096,
    );
  else if (operation === 'BatchGetItem') {
    const found = Object.values(output.Responses).flat();
    const missing = Object.values(input.RequestItems)[0].Keys.length - found.length;
    usage.readUnits += found.reduce((sum, item) => sum + units(sizeOf(item), 4096), missing);
  } else if (operation === 'TransactWriteItems') {
    for (const { Put, Delete } of input.TransactItems) usage.writeUnits += 2 * writeUnitsOf(items, Put ?? Delete);
  } else usage.writeUnits += writeUnitsOf(items, input);
}

/** A write that enters, moves in or leaves the index writes that too. */
function writeUnitsOf(items: Map<string, object>, { Item: after, Key }): number {
  const { pk, sk } = after ?? Key;
  const before = items.get(pk.S + sk.S);
  items.set(pk.S + sk.S, after);
  const indexed =
    before?.position?.S === after?.position?.S ? 0 : [before?.position, after?.position].filter(Boolean).length;
  return units(Math.max(sizeOf(before), sizeOf(after)), 1024) + indexed;
}

/** The stack with each function in its own process. `measure` gives all that some work has used. */
export async function meteredStack(cluster, folder: string) {
  const unused = () => ({ invocations: [], readUnits: 0, writeUnits: 0, events: 0 });
  let usage = unused();
  const items = new Map();
  let endpoint: string;
  const proxy = createServer(async (incoming, outgoing) => {
    // The functions' init phase comes before the endpoint is known, and does without its reads.
    if (!endpoint) return outgoing.writeHead(400).end('{}');
    const { method, headers } = incoming;
    const body = await buffer(incoming);
    const [answer] = await once(request(endpoint, { method, headers }).end(body), 'response');
    const output = await buffer(answer);
    const [operation, input] = [headers['x-amz-target'].split('.')[1], JSON.parse(body)];
    if (operation === 'PutEvents') usage.events += input.Entries.length;
    else charge(usage, items, operation, input, JSON.parse(output));
    outgoing.writeHead(answer.statusCode, answer.headers).end(output);
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${proxy.address().port}`;

  const assembly = editedAssembly(folder, (template) => {
    for (const { Properties } of resourcesOf(template, 'AWS::Lambda::Function')) {
      const METERED_NAME = Properties.Description.split(' ')[1];
      Object.assign(Properties.Environment.Variables, {
        METERED_NAME,
        AWS_ENDPOINT_URL_DYNAMODB: url,
        AWS_ENDPOINT_URL_EVENTBRIDGE: url,
      });
    }
    for (const { Properties } of resourcesOf(template, 'AWS::Events::Rule'))
      Properties.ScheduleExpression &&= 'rate(99 minutes)';
  });
  const meter = new BroadcastChannel('meter');
  meter.onmessage = ({ data }) => usage.invocations.push(data);
  const connections = { kubernetes: { provider: 'kubernetes', kubeconfig: { file: cluster.kubeconfig } } };
  const davit = await startDavit({ assembly, connections, worker: 'test/bench/metered-worker.mjs' });
  endpoint = davit.stack.aws.endpoint;

  return {
    ...davit,
    env: { DAVIT_URL: davit.stack.url, DAVIT_TOKEN: davit.stack.token },
    async measure(work: () => Promise<unknown>) {
      // Finish is still publishing when its caller has the result.
      const quiet = () => new Promise((resolve) => setTimeout(resolve, 1000));
      await quiet();
      usage = unused();
      await work();
      await quiet();
      return usage;
    },
    async stop() {
      await davit.stop();
      meter.close();
      proxy.close().closeAllConnections();
    },
  };
}
