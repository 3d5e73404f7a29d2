import { dump } from 'js-yaml';
import { writeAtomically } from '../data-folder.ts';
import type { Credentials } from './credentials.ts';

export function writeKubeconfig(file: string, server: string, credentials: Credentials): void {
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
  writeAtomically(file, dump(config, { lineWidth: -1 }));
}
