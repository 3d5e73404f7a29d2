import { existsSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { listenOnLoopback } from '../../infra/local/loopback.ts';
import { ClusterReader } from '../../shared/providers/helm/render/view/cluster-reader.ts';
import { serveView } from '../../shared/providers/helm/render/view/server.ts';
import { View } from '../../shared/providers/helm/render/view/view.ts';
import { sharedCluster, temporaryFolder } from '../support/davit.ts';
import { accessTo, printed, printing, rendererOn, renderRequest } from '../support/render.ts';

const cluster = sharedCluster();
const parent = temporaryFolder();

/** A renderer whose helm is this script. `$0` is a path beside which the script may leave files. */
function rendererWith(script: string) {
  const helm = join(mkdtempSync(join(parent, 'bin-')), 'helm');
  writeFileSync(helm, `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  return { render: rendererOn(cluster, helm), left: (name: string) => readFileSync(`${helm}.${name}`, 'utf8') };
}

describe('the helm process', () => {
  it('gets no credential, and no secret by its arguments or its folder, which is then removed', async () => {
    vi.stubEnv('AWS_SECRET_ACCESS_KEY', 'planted-key');
    onTestFinished(() => void vi.unstubAllEnvs());
    const { render, left } = rendererWith(
      `"${cluster.bin.helm}" "$@" && pwd > "$0.folder" && { env; echo "$@"; find . -type f -exec cat {} +; } > "$0.reach"`,
    );
    const result = await render(
      { 'templates/a.yaml': printing({ all: '.Values' }) },
      { values: { a: 'planted-value' }, setSensitive: [{ name: 'b', value: 'planted-secret' }] },
    );
    expect(printed(result).all).toEqual({ a: 'planted-value', b: 'planted-secret' });
    expect(left('reach')).toMatch(/HELM_KUBEAPISERVER=.*--set-file=b=.*kind: ConfigMap/s);
    expect(left('reach')).not.toContain('planted');
    expect(left('reach')).not.toContain(accessTo(cluster).headers.Authorization.slice('Bearer '.length));
    expect(existsSync(left('folder').trim())).toBe(false);
  });

  it('is stopped when it prints without end', async () => {
    await expect(rendererWith('exec cat /dev/zero').render({})).rejects.toThrow('printed more than 64 MiB');
  });

  it('is asked for by name if it is missing or too old', async () => {
    await expect(rendererOn(cluster, join(parent, 'helm'))({})).rejects.toThrow('helm, which is not installed');
    const old = rendererWith('echo "Error: unknown flag: --take-ownership" >&2; exit 1');
    await expect(old.render({})).rejects.toThrow('needs Helm 3.19 or later');
  });

  it('is not blamed for a cluster that is down', async () => {
    const down = await listenOnLoopback(0, ({ socket }) => socket.destroy());
    onTestFinished(down.close);
    await expect(
      rendererOn(cluster)({}, { cluster: { server: down.url, headers: {}, tls: {} } }),
    ).rejects.toMatchObject({
      code: 'NetworkFailure',
      message: expect.stringContaining(`${down.url} cannot be reached`),
    });
  });
});

describe('the view', () => {
  async function openView() {
    const wanted = renderRequest(cluster, {}, { setSensitive: [{ name: 'a', value: 'planted-secret' }] });
    const reader = new ClusterReader(wanted.cluster, AbortSignal.timeout(60_000));
    const server = await serveView(new View(wanted, reader, () => [], new Map()));
    onTestFinished(server.close);
    const { hostname, port, username, password } = new URL(server.env.HTTP_PROXY);
    return (path: string, { method = 'GET', login = `${username}:${password}`, origin = server.origin } = {}) =>
      new Promise((resolve, reject) => {
        const headers = { 'proxy-authorization': `Basic ${btoa(login)}` };
        request({ hostname, port, method, headers, path: origin + path }, async (response) => {
          resolve({ status: response.statusCode, text: await text(response) });
        })
          .on('error', reject)
          .end();
      });
  }

  it('answers only reads of objects, and only with its token', async () => {
    const ask = await openView();
    const path = '/api/v1/namespaces/default';
    expect(await ask(path)).toMatchObject({ status: 200 });
    expect(await ask(path, { login: 'helm:guess' })).toMatchObject({ status: 401 });
    expect(await ask('/api/v1/namespaces', { method: 'POST' })).toMatchObject({ status: 405 });
    expect(await ask(path, { origin: accessTo(cluster).server })).toMatchObject({ status: 404 });
    const others = [`${path}/status`, '/api/v1/namespaces?watch=true', '/api/v1/watch/namespaces', '/metrics'];
    for (const other of others) expect(await ask(other), other).toMatchObject({ status: 404 });
  });

  it('gives a sensitive value once', async () => {
    const ask = await openView();
    expect(await ask('/sensitive/0', { login: '' })).toMatchObject({ status: 401 });
    expect(await ask('/sensitive/0')).toEqual({ status: 200, text: 'planted-secret' });
    expect(await ask('/sensitive/0')).toMatchObject({ status: 404 });
  });
});
