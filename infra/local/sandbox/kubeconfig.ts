import { rename, writeFile } from 'node:fs/promises';
import { dump } from 'js-yaml';
import type { Credentials } from './credentials.ts';

export async function writeKubeconfig(file: string, server: string, credentials: Credentials): Promise<void> {
  const users = ['admin', 'limited'] as const;
  const authority = Buffer.from(credentials.ca).toString('base64');
  const config = {
    apiVersion: 'v1',
    kind: 'Config',
    'current-context': 'admin',
    clusters: [{ name: 'sandbox', cluster: { server, 'certificate-authority-data': authority } }],
    users: users.map((name) => ({ name, user: { token: credentials[name] } })),
    contexts: users.map((name) => ({ name, context: { cluster: 'sandbox', user: name } })),
  };
  // Writing in place would keep the mode of whatever file was there.
  const draft = `${file}.new`;
  await writeFile(draft, dump(config, { lineWidth: -1 }), { mode: 0o600 });
  await rename(draft, file);
}
