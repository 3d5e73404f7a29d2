// What no design can avoid in a first apply: an empty Node.js process, and each object's dry run and write.
import assert from 'node:assert';
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { connect } from 'node:http2';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { loadAll } from 'js-yaml';
import pMap from 'p-map';
import { median, onFreshCluster, report, runs, seconds, versus } from './measuring.ts';
import { workloads } from './workloads.ts';

/** The objects are parsed and their paths found beforehand. Nothing is read, recorded, ordered or waited for. */
async function bareSeconds(cluster, manifest: string): Promise<number> {
  const { server, 'certificate-authority-data': ca } = cluster.config.clusters[0].cluster;
  const { token } = cluster.config.users.find(({ name }) => name === 'admin').user;
  const requestOf = async (object) => ({
    path: `${await cluster.collectionOf(object, 'default')}/${object.metadata.name}?fieldManager=floor`,
    body: JSON.stringify(object),
  });
  const requests = await pMap(loadAll(manifest).filter(Boolean), requestOf, { concurrency: 4 });
  return seconds(async () => {
    execFileSync(process.execPath, ['-e', '']);
    const session = connect(server, { ca: Buffer.from(ca, 'base64') });
    const applying =
      (query: string) =>
      async ({ path, body }) => {
        const headers = {
          ':method': 'PATCH',
          ':path': path + query,
          authorization: `Bearer ${token}`,
          accept: 'application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1',
          'content-type': 'application/apply-patch+yaml',
        };
        assert.equal(JSON.parse(await text(session.request(headers).end(body))).kind, 'PartialObjectMetadata');
      };
    for (const query of ['&dryRun=All', '']) await pMap(requests, applying(query), { concurrency: 64 });
    session.close();
  });
}

function kubectlSeconds(cluster, folder: string, manifest: string): Promise<number> {
  writeFileSync(join(folder, 'manifest.yaml'), manifest);
  return seconds(() => cluster.kubectl(['apply', '--server-side', '-f', join(folder, 'manifest.yaml')]));
}

export async function floor(): Promise<void> {
  for (const work of workloads().filter(({ name }) => ['200 ClusterRoles', 'argo-cd'].includes(name))) {
    const times = { bare: [], kubectl: [] };
    for (let run = 0; run < runs; run++) {
      times.bare.push(await onFreshCluster((cluster) => bareSeconds(cluster, work.text)));
      times.kubectl.push(await onFreshCluster((cluster, folder) => kubectlSeconds(cluster, folder, work.text)));
    }
    const [bare, kubectl] = Object.values(times).map(median);
    report(`${work.name}: bare requests / kubectl`, bare / kubectl, { detail: versus(bare, kubectl) });
  }
}
