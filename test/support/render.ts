import { dirname } from 'node:path';
import { gzipSync } from 'node:zlib';
import { loadAll } from 'js-yaml';
import { Header } from 'tar';
import { render } from '../../shared/providers/helm/render/render.ts';

/** A .tgz of exactly these entries, however wrong they are. */
export function tgz(entries: { path: string; content?: string | Buffer; type?; linkpath?: string }[]): Buffer {
  const blocks = entries.flatMap(({ content = '', type = 'File', ...fields }) => {
    const body = Buffer.from(content);
    const header = Buffer.alloc(512);
    new Header({ ...fields, type, size: body.length, mode: 0o644, mtime: new Date(0) }).encode(header);
    return [header, body, Buffer.alloc(-body.length & 511)];
  });
  return gzipSync(Buffer.concat([...blocks, Buffer.alloc(1024)]), { level: 1 });
}

export const chartYaml = (name: string, more = {}) =>
  JSON.stringify({ apiVersion: 'v2', name, version: '1.0.0', ...more });

/** A packed chart with these files, and with a Chart.yaml unless they have one. */
export function packed(files: Record<string, string | Buffer>, name = 'shop'): Buffer {
  const all = Object.entries({ 'Chart.yaml': chartYaml(name), ...files });
  return tgz(all.map(([path, content]) => ({ path: `${name}/${path}`, content })));
}

/** A template of a ConfigMap that holds the result of each expression as JSON. */
export function printing(expressions: Record<string, string>, name = 'printed'): string {
  const lines = Object.entries(expressions).map(([key, text]) => `  ${key}: {{ ${text} | toJson | quote }}`);
  return ['apiVersion: v1', 'kind: ConfigMap', `metadata: { name: ${name} }`, 'data:', ...lines].join('\n');
}

/** The results that a template from `printing` gave. */
export function printed({ manifest }, name = 'printed') {
  const { data } = loadAll(manifest).find((object) => object?.metadata.name === name);
  return Object.fromEntries(Object.entries(data).map(([key, text]) => [key, JSON.parse(text)]));
}

/** The access that Plan would lend for a user of the sandbox. */
export function accessTo({ config }, user = 'admin') {
  const { server, 'certificate-authority-data': ca } = config.clusters[0].cluster;
  const { token } = config.users.find(({ name }) => name === user).user;
  return { server, headers: { Authorization: `Bearer ${token}` }, tls: { ca: atob(ca) } };
}

export const renderRequest = (cluster, files, more = {}) => ({
  archive: packed(files).toString('base64'),
  ...{ name: 'web', namespace: 'default', revision: 1, upgrade: false, skipCrds: false },
  ...{ values: {}, set: [], setSensitive: [], cluster: accessTo(cluster) },
  ...more,
});

/** Renders in this process, with the real helm. */
export function rendererOn(cluster, helm = cluster.bin.helm) {
  return (files, more = {}, options = {}) =>
    render(renderRequest(cluster, files, more), {
      signal: AbortSignal.timeout(100_000),
      path: dirname(helm),
      ...options,
    });
}
