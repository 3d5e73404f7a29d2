import { Agent } from 'node:https';
import axios, { type AxiosInstance } from 'axios';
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
