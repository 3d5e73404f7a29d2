import { hasCode } from '../../shared/model/errors.ts';
import { parseKubectlName } from '../../shared/providers/kubernetes/kubectl-name.ts';
import type { GlobalFlags, OptionFlags } from '../flags.ts';
import { findObjectId } from '../input/object-ids.ts';
import { clientFor } from './operate.ts';

/**
 * The flags, with a provider ID for each `--replace deployment/web`. A name that fits none of the resource's objects is
 * left for the server, which refuses it and suggests an ID.
 */
export async function withReplacedIds<Flags extends GlobalFlags & OptionFlags>(
  name: string,
  flags: Flags,
): Promise<Flags> {
  if (!flags.replace?.some(parseKubectlName)) return flags;
  const { objects } = await clientFor(flags)
    .get(name)
    .catch((error) => (hasCode(error, 'NotFound') ? { objects: [] } : Promise.reject(error)));
  const ids = objects.map(({ id }) => id);
  return { ...flags, replace: flags.replace.map((text) => findObjectId(text, ids) ?? text) };
}
