import { DavitClient, DavitError, OperationError } from 'davit/client';
import { describe, expect, inject, test } from 'vitest';
import { manifest, sharedCluster } from '../support/davit.ts';
import { configMap, deployment, paths } from '../support/objects.ts';

const cluster = sharedCluster();
const { url, token, aws } = inject('davit');
const davit = new DavitClient({ url, token });

const thrown = (pending) => pending.then(expect.unreachable, (error) => error);

describe.concurrent('davit/client', () => {
  test('takes a resource through every action', async () => {
    const [name, namespace] = ['client-life', await cluster.namespace()];
    const live = () => cluster.get(paths.configMap(namespace, 'a'));
    await cluster.post(paths.configMap(namespace), configMap('a', { key: 'theirs' }));
    const declared = manifest([configMap('a', { key: 'ours' })], { namespace });

    const ids = [`_/ConfigMap/${namespace}/a`];
    expect((await davit.planImport(name, { type: 'kubernetes_manifest', ids })).summary).toEqual({ adopt: 1 });
    expect((await davit.import(name, { type: 'kubernetes_manifest', ids })).summary).toEqual({ adopt: 1 });
    expect((await davit.plan(name, declared)).summary).toEqual({ update: 1 });
    expect((await live()).data.key).toBe('theirs');
    await davit.apply(name, declared);
    expect((await live()).data.key).toBe('ours');
    expect((await davit.refresh(name)).message).toBe('No drift');
    expect((await davit.planDelete(name)).summary).toEqual({ delete: 1 });

    expect(await davit.get(name)).toMatchObject({ status: 'ready', properties: declared.properties });
    expect(await davit.list()).toContainEqual(expect.objectContaining({ name, objectCount: 1 }));
    const actions = (await davit.history(name)).map(({ action }) => action);
    expect(actions).toEqual(['plan', 'refresh', 'apply', 'plan', 'import', 'plan']);

    const started = await davit.delete(name, { retain: true, detach: true });
    expect((await davit.follow(started.id)).summary).toEqual({ release: 1 });
    expect((await live()).data.key).toBe('ours');
    expect(await thrown(davit.get(name))).toMatchObject({ code: 'NotFound' });
  });

  test('applies a reviewed plan, goes back, and suspends', async () => {
    const [name, namespace] = ['client-back', await cluster.namespace()];
    const live = async () => (await cluster.get(paths.configMap(namespace, 'a'))).data.key;
    const declared = (key) => manifest([configMap('a', { key })], { namespace });
    await davit.apply(name, declared('old'));
    const { id: plan } = await davit.plan(name, declared('new'));
    expect((await thrown(davit.apply(name, undefined, { plan: '' }))).code).toBe('InvalidRequest');
    await davit.apply(name, undefined, { plan, message: 'a + b & c' });
    expect(await davit.revisions(name)).toMatchObject([{ revision: 2, message: 'a + b & c' }, { revision: 1 }]);
    expect((await davit.revision(name, 1)).properties).toEqual(declared('old').properties);
    expect((await davit.diff(name, 1)).changes[0].fields).toEqual([{ path: '/data/key', before: 'old', after: 'new' }]);

    await davit.suspend(name, { reason: 'fire', for: '1h' });
    expect(await davit.list({ prefix: name, health: 'healthy' })).toMatchObject([{ suspended: { reason: 'fire' } }]);
    expect([(await thrown(davit.rollback(name))).code, await live()]).toEqual(['ResourceConflict', 'new']);
    await davit.resume(name);
    await davit.apply(name, undefined, { plan: (await davit.planRollback(name, { to: 1 })).id });
    expect(await live()).toBe('old');
    const connection = { name: 'kubernetes', provider: 'kubernetes', lastContact: expect.any(String) };
    expect(await davit.connections()).toContainEqual(connection);
  });

  test('stops following when aborted, and only cancel stops the operation', async () => {
    const stuck = deployment('stuck', { image: 'unpullable.invalid/app' });
    const declared = manifest([stuck], { namespace: await cluster.namespace() });
    const [controller, reason] = [new AbortController(), new Error('enough')];
    let id: string;
    function onProgress(operation) {
      id = operation.id;
      if (operation.waitingOn.length > 0) controller.abort(reason);
    }
    expect(await thrown(davit.apply('client-stuck', declared, { onProgress, signal: controller.signal }))).toBe(reason);
    expect((await davit.operation(id)).status).toBe('running');

    await davit.cancel(id);
    const error = await thrown(davit.follow(id));
    expect(error).toBeInstanceOf(OperationError);
    expect(error).toMatchObject({ code: 'NotStabilized', operation: { id, status: 'cancelled' } });
  });

  test('throws a failed operation with its code', async () => {
    const namespace = await cluster.namespace();
    await cluster.post(paths.configMap(namespace), configMap('a'));
    const error = await thrown(davit.apply('client-taken', manifest([configMap('a')], { namespace })));
    expect(error).toBeInstanceOf(DavitError);
    expect(error).toMatchObject({ code: 'AlreadyExists', operation: { status: 'failed' } });
  });

  test('signs with the keys or the provider that it is given', async () => {
    const { region, accessKeyId, secretAccessKey } = aws;
    const get = (credentials) => thrown(new DavitClient({ url, region, credentials }).get('client-absent'));
    expect((await get({ accessKeyId, secretAccessKey })).code).toBe('NotFound');
    expect((await get(async () => ({ accessKeyId, secretAccessKey }))).code).toBe('NotFound');
    expect((await get({ accessKeyId, secretAccessKey: 'wrong' })).code).toBe('AccessDenied');
  });

  test.each([
    [{ url, token: 'wrong' }, 'a', 'InvalidCredentials', 'refused the token'],
    [{ url: undefined }, 'a', 'InvalidRequest', 'the URL must look like'],
    [{ token }, 'a', 'InvalidRequest', 'a token needs a url'],
    [{ data: 'no-such-folder' }, 'a', 'NetworkFailure', 'No server is running'],
    [{ url, token }, '../types', 'InvalidRequest', 'name'],
  ])('explains bad input (%#)', async (settings, name, code, text) => {
    const error = await thrown(new DavitClient(settings).get(name));
    expect(error).toMatchObject({ code, message: expect.stringContaining(text) });
  });
});
