import { Agent } from 'node:https';
import axios, { type AxiosInstance } from 'axios';
import { dump } from 'js-yaml';
import { writeAtomically } from '../data-folder.ts';
import type { Credentials } from './credentials.ts';

export interface Api {
  /** Resolves for every status; rejects only when there is no answer. */
  http: AxiosInstance;
  close(): void;
}

export function connectAsAdmin(server: string, { ca, admin }: Pick<Credentials, 'ca' | 'admin'>): Api {
  const agent = new Agent({ ca, keepAlive: true, maxSockets: 16 });
  const http = axios.create({
    baseURL: server,
    httpsAgent: agent,
    headers: { Authorization: `Bearer ${admin}` },
    proxy: false,
    maxRedirects: 0,
    validateStatus: null,
  });
  return { http, close: () => agent.destroy() };
}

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
