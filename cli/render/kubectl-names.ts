import { pathIn } from '../../shared/model/json.ts';
import { printable } from '../terminal/output.ts';
import { commandLine } from './format.ts';

const kubernetesId = /^(_|[a-z\d][a-z\d.-]*)\/([A-Za-z][A-Za-z\d-]*)\/(_|[a-z\d][a-z\d-]*)\/([^/]+)$/;

/**
 * Gives `deployment.apps/web -n shop` for `apps/Deployment/shop/web`, and leaves the IDs of other providers as they
 * are. A role's name may hold spaces, so such a name is quoted as in a shell. The result is printable.
 */
export function objectName(id: string): string {
  const [, group, kind, namespace, name] = kubernetesId.exec(id) ?? [];
  if (!group || !kind || !namespace || !name) return printable(id);
  const type = group === '_' ? kind.toLowerCase() : `${kind.toLowerCase()}.${group}`;
  return commandLine([`${type}/${name}`, ...(namespace === '_' ? [] : ['-n', namespace])]);
}

/** A JSON pointer does not tell the key "8080" from an index, so these are the places that are known to hold maps. */
function isMap(path: string[]): boolean {
  const name = path.at(-1) ?? '';
  if (path.length === 1 && ['data', 'binaryData', 'stringData'].includes(name)) return true;
  return path.length === 0 || ['annotations', 'labels', 'matchLabels', 'nodeSelector'].includes(name);
}

/** Gives `spec.containers[0].image` or `metadata.labels["app.kubernetes.io/name"]` for a JSON pointer. */
export function fieldName(pointer: string): string {
  if (!pointer.startsWith('/')) return printable(pointer) || '.';
  const steps = pathIn(pointer).map((step, index, path) => {
    if (/^[A-Za-z_][\w-]*$/.test(step)) return index === 0 ? step : `.${step}`;
    const isIndex = /^(0|[1-9]\d*)$/.test(step) && !isMap(path.slice(0, index));
    return `[${isIndex ? step : JSON.stringify(step)}]`;
  });
  return printable(steps.join(''));
}
