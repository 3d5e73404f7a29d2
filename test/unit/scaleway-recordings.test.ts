import { readdirSync } from 'node:fs';
import { afterAll, describe, expect, it } from 'vitest';
import { serveSimulation } from '../../infra/local/simulated/simulation.ts';
import { readInput } from '../../shared/model/input/read-input.ts';
import { poolType } from '../../shared/providers/scaleway/pool/type.ts';
import { corpusPath, corpusText, hasCorpus } from '../support/corpus.ts';
import { poolsAt } from '../support/pool-type.ts';

const available = hasCorpus("Scaleway's recorded answers");
const recorded = (file: string) => JSON.parse(corpusText(`scaleway/${file}`));
const files = available ? readdirSync(corpusPath('scaleway')).filter((file) => file.startsWith('pool-')) : [];

let reply = { status: 500 };
const server = await serveSimulation({ state: {}, answer: () => reply });
afterAll(server.close);
const { client, check } = await poolsAt(server.url);
const { api } = client;

/** Has the client read one recorded answer, and compares what it makes of it. */
async function expectRead({ path, status, responseBody: body }) {
  reply = { status, body };
  const [, region, collection, id, part] = /regions\/([\w-]+)\/(\w+)\/?([\w-]*)\/?(\w*)/.exec(path);
  if (status === 404) return expect(await api[collection.slice(0, -1)]({ region, id })).toBeUndefined();
  if (body.versions) return expect(await api.runtimes(region, body.versions[0].name)).toEqual(['containerd']);
  if (body.pools) return expect(await api.pools({ region, id })).toHaveLength(body.total_count);
  if (part === 'nodes') {
    const nodes = body.nodes.map(({ name, status, public_ip_v4 }) => ({
      name,
      status,
      public_ip_v4: public_ip_v4 ?? '',
    }));
    return expect(await api.nodes({ region, cluster_id: id, id })).toMatchObject(nodes);
  }
  if (!body.node_type) return expect(await api.cluster({ region, id: body.id })).toMatchObject({ status: body.status });

  const known = { id: `${region}/${body.cluster_id}/${body.name}`, uid: `${region}/${body.id}`, mark: 'ours' };
  const properties = readInput(poolType.schema, await poolType.importing.declare(client, [known.uid]));
  expect(properties).toMatchObject({ name: body.name, size: body.size, zone: body.zone });
  if (body.status === 'deleting')
    return expect(await poolType.read(client, known)).toMatchObject({ terminating: expect.any(String) });
  expect(await check(properties, known)).toMatchObject({ action: 'unchanged' });
}

describe.skipIf(!available)("Scaleway's recorded answers", () => {
  it.each(files)('are all read in %s, and each pool imports without a change', async (file) => {
    const { interactions } = recorded(file);
    expect(interactions).not.toEqual([]);
    for (const interaction of interactions) await expectRead(interaction);
  });

  it('show no change from the request that made a pool', async () => {
    const creates = files
      .flatMap((file) => recorded(file).interactions)
      .filter(({ method, path }) => method === 'POST' && path.endsWith('/pools'));
    expect(creates).not.toEqual([]);
    for (const { requestBody, responseBody: body } of creates) {
      reply = { status: 200, body };
      const clusterId = `${body.region}/${body.cluster_id}`;
      const known = { id: `${clusterId}/${body.name}`, uid: `${body.region}/${body.id}`, mark: 'ours' };
      const { node_type: nodeType, ...rest } = requestBody;
      expect(await check({ ...rest, nodeType, clusterId }, known)).toMatchObject({ action: 'unchanged' });
    }
  });

  it('give each error its code', async () => {
    const codes = [];
    for (const { status, responseBody, responseHeaders } of recorded('errors-other-products.json')) {
      reply = { status, body: responseBody ?? undefined, headers: responseHeaders };
      codes.push(await api.pool({ region: 'fr-par', id: 'any' }).catch(({ code }) => `${status} ${code}`));
    }
    expect(codes).toEqual([
      '400 InvalidRequest',
      '401 InvalidCredentials',
      '403 AccessDenied',
      '409 ResourceConflict',
      '409 AlreadyExists',
      '412 InvalidRequest',
      '429 Throttling',
    ]);
  });
});
