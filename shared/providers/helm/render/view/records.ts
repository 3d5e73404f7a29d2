import { gzipSync } from 'node:zlib';
import type { JsonObject } from '../../../../model/json.ts';
import type { RenderRequest } from '../request.ts';

/** The least that `helm upgrade` needs to count on from. With an empty manifest, it reads no former object. */
function previousRecord({ name, namespace, revision }: RenderRequest): JsonObject {
  const version = revision - 1;
  const chart = { metadata: { apiVersion: 'v2', name, version: '0.0.0' } };
  const release = { name, namespace, version, info: { status: 'deployed' }, chart, manifest: '' };
  const labels = { owner: 'helm', name, status: 'deployed', version: String(version) };
  return {
    metadata: { name: `sh.helm.release.v1.${name}.v${version}`, namespace, labels },
    type: 'helm.sh/release.v1',
    // Helm encodes the record in base64, and the Secret does so again.
    data: { release: btoa(gzipSync(JSON.stringify(release)).toString('base64')) },
  };
}

/** The release's history, from which helm takes `.Release.Revision`. */
export function releaseRecords(request: RenderRequest): JsonObject {
  return {
    apiVersion: 'v1',
    kind: 'SecretList',
    metadata: {},
    items: request.upgrade ? [previousRecord(request)] : [],
  };
}
