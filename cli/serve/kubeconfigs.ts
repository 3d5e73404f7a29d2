import { readFileSync } from 'node:fs';
import type { Connections } from '../../shared/model/connection.ts';
import { DavitError } from '../../shared/model/errors.ts';
import { decodeText } from '../../shared/model/input/text.ts';
import { agentOf } from '../../shared/providers/kubernetes/api/endpoint.ts';
import { tokenOf } from '../../shared/providers/kubernetes/api/kubeconfig/credentials.ts';
import { loadKubeconfig } from '../../shared/providers/kubernetes/api/kubeconfig/load.ts';
import { connectionSchema } from '../../shared/providers/kubernetes/connection.ts';

/**
 * The problems in the kubeconfigs that show without sending a request or running a plugin. They do not stop the server,
 * because the other connections still work, and each step reads the file again.
 */
export async function kubeconfigWarnings(connections: Connections, env = process.env): Promise<string[]> {
  const warnings: string[] = [];
  for (const [name, given] of Object.entries(connections)) {
    const connection = connectionSchema.safeParse(given).data;
    const source = connection?.kubeconfig;
    if (!source || 'secret' in source) continue;
    try {
      const text = 'env' in source ? (env[source.env] ?? '') : decodeText(readFileSync(source.file), source.file);
      const kubeconfig = loadKubeconfig(text, { ...connection, name, source });
      warnings.push(...kubeconfig.warnings);
      await tokenOf(kubeconfig);
      await agentOf(kubeconfig);
    } catch (error) {
      if (!(error instanceof DavitError)) throw error;
      warnings.push(`${error.message}\nUntil that is fixed, operations on connection ${name} fail.`);
    }
  }
  return warnings;
}
