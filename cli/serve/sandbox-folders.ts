import { resolve } from 'node:path';
import { dataFolder } from '../../shared/client/server.ts';
import type { ServeFlags } from '../flags.ts';

/** The folder of each sandbox cluster, which holds its `kubeconfig`, by the name of its connection. */
export function sandboxFolders(flags: ServeFlags, env = process.env): Map<string, string> {
  if (!flags.sandbox) return new Map();
  const data = resolve(dataFolder(flags, env));
  if (!flags.clusters) return new Map([['kubernetes', data]]);
  return new Map(flags.clusters.map((name) => [name, resolve(data, 'clusters', name)]));
}
