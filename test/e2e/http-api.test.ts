import { randomBytes } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { Validator } from '@seriousme/openapi-schema-validator';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { dump } from 'js-yaml';
import { describe, expect, it } from 'vitest';
import { limits } from '../../shared/model/limits.ts';
import { routes } from '../../shared/model/names.ts';
import { manifest, ownDavitOnSharedCluster } from '../support/davit.ts';
import { configMap, deployment, paths } from '../support/objects.ts';
import { contractOf } from '../support/openapi.ts';
import { actionsOf, succeeds } from '../support/outcomes.ts';

const { cluster, davit } = await ownDavitOnSharedCluster();
const namespace = await cluster.namespace();
const { body: openApi } = await davit.request('GET', '/v1/openapi.json');
const contract = contractOf(openApi);

/** Every answer that a test sees is first held against the OpenAPI document. */
async function send(method: string, path: string, body?, headers?) {
  const answer = await davit.request(method, `/v1/${path}`, body, headers);
  expect(contract.answer(method, `/v1/${path}`, answer)).toEqual([]);
  return answer;
}

async function finished(pending) {
  const { status, body } = await pending;
  expect({ status, detail: body.detail }).toEqual({ status: 202 });
  return succeeds((await send('GET', `operations/${(await davit.follow(body)).id}`)).body);
}

async function refused(pending, status: number, code: string): Promise<string> {
  const answer = await pending;
  expect([answer.status, answer.body]).toMatchObject([status, { status, code }]);
  return answer.body.detail;
}

const settings = (name: string, options = {}) => manifest([configMap(name)], { namespace, ...options });
const idOf = (name: string) => `_/ConfigMap/${namespace}/${name}`;
const live = (name: string) => cluster.get(paths.configMap(namespace, name));
const as = (type: string, more = {}) => ({ 'content-type': type, ...more });

describe('a resource', () => {
  it('is planned, applied, read, refreshed and deleted', async () => {
    const plan = await finished(send('POST', 'resources/life/plan', settings('life')));
    expect(actionsOf(plan)).toEqual({ [idOf('life')]: 'create' });
    expect(await send('HEAD', 'resources/life')).toMatchObject({ status: 404, text: '' });

    const accepted = await send('PUT', 'resources/life', settings('life'));
    expect(accepted.headers.get('location')).toBe(`/v1/operations/${accepted.body.id}`);
    expect((await finished(accepted)).caller).toMatch(/^arn:aws:iam::\d+:user\/operator$/);
    expect(await send('HEAD', 'resources/life')).toMatchObject({ status: 200, text: '' });
    const object = { id: idOf('life'), uid: (await live('life')).metadata.uid, holder: 'life' };
    expect((await send('GET', 'resources/life')).body).toMatchObject({ status: 'ready', objects: [object] });
    const lookUp = `objects?connection=kubernetes&id=${encodeURIComponent(object.id)}`;
    expect((await send('GET', lookUp)).body).toMatchObject({ ...object, claims: [{ resource: 'life' }] });

    await cluster.patch(paths.configMap(namespace, 'life'), { data: { key: 'edited' } });
    const [drift] = (await finished(send('POST', 'resources/life/refresh'))).changes;
    expect(drift.fields).toMatchObject([{ path: '/data/key', before: 'edited', after: 'value' }]);
    await finished(send('PUT', 'resources/life'));
    expect((await live('life')).data).toEqual({ key: 'value' });

    expect((await finished(send('POST', 'resources/life/plan?delete=true'))).summary).toEqual({ delete: 1 });
    const deletion = await finished(send('DELETE', 'resources/life?timeout=90s'));
    expect(Date.parse(deletion.deadline) - Date.parse(deletion.createdAt)).toBe(90_000);
    expect(await live('life')).toBeUndefined();
    await refused(send('GET', 'resources/life'), 404, 'NotFound');
    await refused(send('GET', lookUp), 404, 'NotFound');
  });

  it('is imported, and with retain forgotten again', async () => {
    const { metadata } = await cluster.post(paths.configMap(namespace), configMap('found'));
    await finished(send('POST', 'resources/found/import', { type: 'kubernetes_manifest', ids: [idOf('found')] }));
    expect((await finished(send('DELETE', 'resources/found?retain=true'))).summary).toEqual({ release: 1 });
    expect((await live('found')).metadata.uid).toBe(metadata.uid);
  });

  it('keeps its options under a body of options or with keepOptions, and loses them otherwise', async () => {
    const optionsAfter = async (query: string, body) => {
      await finished(send('PUT', `resources/kept${query}`, body));
      return (await send('GET', 'resources/kept')).body.options;
    };
    await optionsAfter('', settings('kept', { protect: true }));
    expect(await optionsAfter('', { options: { drift: 'off' } })).toEqual({ protect: true, drift: 'off' });
    expect(await optionsAfter('?keepOptions=true', settings('kept'))).toEqual({ protect: true, drift: 'off' });
    expect(await optionsAfter('', settings('kept'))).toEqual({});
  });

  it('shows a 64-bit integer exactly', async () => {
    const text = (seconds: string) =>
      JSON.stringify(deployment('long', {}, { replicas: 0 })).replace(
        '"containers"',
        `"terminationGracePeriodSeconds":${seconds},"containers"`,
      );
    await finished(send('PUT', 'resources/long', manifest(text('1'), { namespace, wait: false })));
    const plan = await finished(send('POST', 'resources/long/plan', manifest(text('9007199254740993'), { namespace })));
    expect((await send('GET', `operations/${plan.id}`)).text).toContain('"after":9007199254740993');
  });
});

describe('a caller without the token', () => {
  it.each(routes)('gets 401 from %s', async (route) => {
    const [method, path] = route.replace(/\{\w+\}/, 'any').split(' ');
    expect((await fetch(davit.stack.url + path, { method })).status).toBe(401);
  });
});

describe('a running operation', () => {
  it('makes its resource busy, is watched, and frees the lock once cancelled', async () => {
    const stuck = manifest([deployment('stuck', { image: 'unpullable.invalid/app' })], { namespace });
    const { body: first } = await send('PUT', 'resources/busy', stuck);
    const { id, version } = await davit.follow(first, ({ waitingOn }) => waitingOn.length > 0);

    for (const method of ['PUT', 'DELETE']) {
      const answer = await send(method, 'resources/busy');
      expect(await refused(answer, 409, 'ResourceConflict')).toContain(id);
      expect(answer.body.operation).toBe(id);
    }
    await finished(send('POST', 'resources/busy/plan', stuck));
    expect((await send('GET', `operations/${id}?wait=0.1`)).body.status).toBe('running');

    const held = send('GET', `operations/${id}?wait=3600&after=${version}`);
    expect((await send('POST', `operations/${id}/cancel`)).status).toBe(200);
    expect((await held).body.version).not.toBe(version);
    const cancelled = await davit.follow((await held).body);
    expect(cancelled.status).toBe('cancelled');
    expect((await send('POST', `operations/${id}/cancel`)).body).toEqual(cancelled);
    await finished(send('DELETE', 'resources/busy?retain=true'));
  });
});

describe('an Idempotency-Key', () => {
  const put = (name: string, body, key: string) => send('PUT', `resources/${name}`, body, { 'idempotency-key': key });

  it('makes one operation of a request, whether it is repeated at once or later', async () => {
    const twins = await Promise.all([1, 2, 3].map(() => put('once', settings('once'), 'a')));
    const { id } = await finished(twins[0]);
    const late = await put('once', settings('once'), 'a');
    expect([...twins, late].map(({ body }) => body.id)).toEqual([id, id, id, id]);
    expect((await send('GET', 'resources/once/operations')).body.items).toHaveLength(1);
    expect(await refused(put('once', settings('other'), 'a'), 400, 'InvalidRequest')).toContain('different request');
  });

  it('is refused when empty, as an unset variable leaves it', async () => {
    expect(await refused(put('once', settings('once'), ''), 400, 'InvalidRequest')).toContain('Idempotency-Key');
  });
});

describe('a body', () => {
  const resource = settings('forms');
  const [json, yaml] = [JSON.stringify(resource), dump(resource)];

  it.each([
    ['YAML', yaml, as('application/yaml')],
    ['YAML that is called text', yaml, as('text/plain')],
    ["JSON under curl's default type", json, as('application/x-www-form-urlencoded')],
    ['UTF-16', Buffer.from(`\uFEFF${yaml}`, 'utf16le'), as('application/yaml')],
    ['gzip that is announced', gzipSync(yaml), as('application/yaml', { 'content-encoding': 'gzip' })],
    ['gzip that is not', gzipSync(json), as('application/gzip')],
  ])('is read as %s', async (_form, body, headers) => {
    const plan = await finished(send('POST', 'resources/forms/plan', body, headers));
    expect(actionsOf(plan)).toEqual({ [idOf('forms')]: 'create' });
  });

  it.each([
    ['only a comment', '# nothing\n', undefined, /holds no document/],
    ['gzip of nothing', gzipSync(''), as('application/gzip'), /holds no document/],
    ['two documents', `${yaml}---\n${yaml}`, undefined, /one document, but another starts at body:\d+/],
    ['a list', '[]', undefined, /must be a mapping/],
    ['a bare Kubernetes object', configMap('bare'), undefined, /properties\.manifest/],
    ['broken YAML', 'type: a\nproperties: [b\n', undefined, /^body:\d+:\d+: /],
    ['gzip that is cut short', gzipSync(json).subarray(0, 40), as('application/gzip'), /not valid gzip/],
    ['gzip that the gateway took for text', gzipSync(json), undefined, /Send gzip as application\/gzip/],
    ['Latin-1', Buffer.from('type: caf\xe9', 'latin1'), undefined, /not UTF-8/],
    ['another compression', json, { 'content-encoding': 'br' }, /only be gzip/],
    ['two problems', { ...resource, properties: {}, option: {} }, undefined, /mean options\?\n.*manifest: is required/],
  ])('is refused as %s', async (_form, body, headers, cause) => {
    expect(await refused(send('PUT', 'resources/forms', body, headers), 400, 'InvalidRequest')).toMatch(cause);
  });

  it('is refused where it would be ignored', async () => {
    const body = { options: { deletionPolicy: 'retain' } };
    await refused(send('DELETE', 'resources/forms', body), 400, 'InvalidRequest');
    await refused(send('POST', 'resources/forms/plan?delete=true', body), 400, 'InvalidRequest');
  });

  it('may fill the limit on the wire, and not pass it', async () => {
    const plan = (size: number) => send('POST', 'resources/forms/plan', json.padEnd(size), as('application/yaml'));
    await finished(plan(limits.wireBytes));
    expect(await refused(plan(limits.wireBytes + 1), 413, 'ServiceLimitExceeded')).toContain('4 MiB');
  });

  it('is unpacked no further than the limit', async () => {
    // Cut short after a gigabyte, which only a reader that went on to the end would notice.
    const member = gzipSync(Buffer.alloc(2 ** 24, ' '));
    const endless = Buffer.concat(Array(64).fill(member)).subarray(0, -10);
    const answer = send('PUT', 'resources/forms', endless, as('application/gzip'));
    expect(await refused(answer, 413, 'ServiceLimitExceeded')).toContain('32 MiB');
  });

  it('is quoted in no answer and no log', async () => {
    const value = randomBytes(12).toString('hex');
    const secret = `apiVersion: v1\nkind: Secret\nmetadata: {name: a}\ndata: {key: "${value}!"}`;
    for (const body of [
      `{"properties": "${value}" ]`,
      `a: "${value}`,
      { options: { wait: value } },
      manifest(secret),
    ]) {
      expect(await refused(send('PUT', 'resources/forms', body), 400, 'InvalidRequest')).not.toContain(value);
    }
    const folder = join(davit.dataDir, 'logs');
    const logs = readdirSync(folder).map((file) => readFileSync(join(folder, file), 'utf8'));
    expect(logs.join('')).toContain('Step ended');
    expect(logs.join('')).not.toContain(value);
  });
});

describe('a request', () => {
  it.each([
    ['DELETE', 'resources/any?retian=true', 'query.retian: unknown key; did you mean retain?'],
    ['DELETE', 'resources/any?retain=ture', 'query.retain: must be true or false'],
    ['DELETE', 'resources/any?allowDataLoss=', 'query.allowDataLoss: must be true or false'],
    ['DELETE', 'resources/any?retain=true&retain=false', 'query.retain: must be true or false'],
    ['DELETE', 'resources/any?timeout=90', 'such as 90s'],
    ['PUT', 'resources/any?dryRun=true', 'query.dryRun: unknown key'],
    ['POST', 'resources/any/plan?retain=true', 'needs delete=true'],
    ['POST', 'resources/any/refresh?wait=5', 'query.wait: unknown key'],
    ['POST', 'resources/any/import', 'ids: is required'],
    ['PUT', 'resources/a%20b', 'not a resource name'],
    ['GET', 'resources?limit=0', 'query.limit: must be at least 1'],
    ['GET', 'resources/any/operations?cursor=x', 'query.cursor'],
    ['GET', 'operations/any?wait=soon', 'query.wait: must be a number'],
    ['GET', 'objects?connection=kubernetes', 'query.id: is required'],
  ])('%s %s is refused, and starts nothing', async (method, path, cause) => {
    expect(await refused(send(method, path), 400, 'InvalidRequest')).toContain(cause);
    expect((await send('GET', 'resources/any/operations')).body).toEqual({ items: [], cursor: null });
  });

  it.each([
    ['PUT', 'resources/unknown'],
    ['POST', 'resources/unknown/refresh'],
    ['GET', `operations/unknown.${'0'.repeat(26)}`],
    ['POST', 'operations/unknown/cancel'],
  ])('%s %s is not found', async (method, path) => {
    expect(await refused(send(method, path), 404, 'NotFound')).toContain('unknown');
  });
});

describe('a list', () => {
  async function pagesOf(path: string, cursor?: string) {
    const { body } = await send('GET', `${path}?limit=2${cursor ? `&cursor=${cursor}` : ''}`);
    return [body.items, ...(body.cursor ? await pagesOf(path, body.cursor) : [])];
  }

  it('of resources comes in pages, by name', async () => {
    const names = ['paged-a', 'paged-b', 'paged-c'];
    await Promise.all(names.map((name) => finished(send('PUT', `resources/${name}`, settings(name)))));
    const pages = await pagesOf('resources');
    expect(pages[0]).toHaveLength(2);
    expect(pages.flat()).toEqual((await send('GET', 'resources')).body.items);
    expect(pages.flat().flatMap(({ name }) => (names.includes(name) ? name : []))).toEqual(names);
  });

  it('of operations comes in pages, newest first', async () => {
    const ids = [];
    while (ids.length < 3) ids.unshift((await send('DELETE', 'resources/absent')).body.id);
    const pages = await pagesOf('resources/absent/operations');
    expect(pages.map((page) => page.map(({ id }) => id))).toEqual([ids.slice(0, 2), ids.slice(2)]);
  });
});

describe('the description', () => {
  it('of each type has a JSON Schema that a strict validator can use', async () => {
    const { items, options } = (await send('GET', 'types')).body;
    const ajv = new Ajv2020({ keywords: ['aliases'] });
    const accepts = Object.fromEntries(items.map(({ name, schema }) => [name, ajv.compile(schema)]));
    expect([{ manifest: '' }, {}].map((value) => accepts.kubernetes_manifest(value))).toEqual([true, false]);
    expect([{ wait: false }, { wiat: false }].map((value) => ajv.validate(options, value))).toEqual([true, false]);
  });

  it('of the API is valid OpenAPI 3.1, and has every route', async () => {
    const validator = new Validator();
    expect(await validator.validate(structuredClone(openApi))).toEqual({ valid: true });
    expect(validator.version).toBe('3.1');
    const described = Object.entries(openApi.paths).flatMap(([path, methods]) =>
      Object.keys(methods).map((method) => `${method.toUpperCase()} ${path}`),
    );
    expect(described.toSorted()).toEqual(routes.toSorted());
  });

  it("of a body holds its properties to its type's schema", () => {
    const problems = (body) => contract.request('PUT', '/v1/resources/any', JSON.parse(JSON.stringify(body)));
    expect([settings('any'), { options: { protect: true } }].flatMap(problems)).toEqual([]);
    expect(problems({ type: 'kubernetes_manifest', properties: {} })).toContain(
      "/properties must have required property 'manifest'",
    );
  });
});
