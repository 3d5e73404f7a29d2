import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { dataFolder, locateServer } from '../../shared/client/server.ts';
import type { Operation } from '../../shared/model/operation.ts';
import type { GlobalFlags } from '../flags.ts';

const unanswered =
  /failed calling webhook|conversion webhook for .* failed|The API \S+ is unavailable|APIService\/\S+.* is not available yet/;

/** Only a data folder shows that a server has a sandbox, so DAVIT_URL must name that folder's server. */
function runsSandbox(flags: GlobalFlags): boolean {
  const data = dataFolder(flags);
  try {
    const hasSandbox = ['sandbox', 'clusters'].some((folder) => existsSync(join(data, folder)));
    return hasSandbox && locateServer({ data }, {}).url === locateServer({ data }).url;
  } catch {
    return false;
  }
}

/** A line for an operation that waits for, or failed on, something that only a real pod could answer. */
export function sandboxNote({ error, waitingOn, status }: Operation, flags: GlobalFlags): string[] {
  const causes = [error?.message ?? '', ...waitingOn.map(({ id, reason }) => `${id}: ${reason}`)];
  if (status === 'succeeded' || !causes.some((cause) => unanswered.test(cause)) || !runsSandbox(flags)) return [];
  return ['No webhook or aggregated API answers in the sandbox, because its pods are simulated.'];
}
