import { pathIn } from '../model/json.ts';
import { commandLine } from './command-line.ts';
import { printable } from './printable.ts';

const kubernetesId = /^(_|[a-z\d][a-z\d.-]*)\/([A-Za-z][A-Za-z\d-]*)\/(_|[a-z\d][a-z\d-]*)\/([^/]+)$/;

/** A role's name may hold spaces, so such a name is quoted as in a shell. Both parts are printable. */
function nameAndNamespace(id: string): { name: string; namespace?: string } {
  const [, group, kind, namespace, name] = kubernetesId.exec(id) ?? [];
  if (!group || !kind || !name) return { name: printable(id) };
  const type = group === '_' ? kind.toLowerCase() : `${kind.toLowerCase()}.${group}`;
  return { name: commandLine([`${type}/${name}`]), namespace: namespace === '_' ? undefined : namespace };
}

/** Gives `deployment.apps/web -n shop` for `apps/Deployment/shop/web`. Other providers' IDs stay as they are. */
export function objectName(id: string): string {
  const { name, namespace } = nameAndNamespace(id);
  return namespace ? `${name} -n ${namespace}` : name;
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

const listWidth = 110;

/** These groups would take up most of a list, and kubectl finds their kinds without them. */
const longGroup = /(?<=^\w+)\.(rbac\.authorization|admissionregistration|apiextensions)\.k8s\.io(?=\/)/;

/** Lists many objects in few lines, such as `in shop: service/web, deployment.apps/web`. */
export function objectList(ids: string[]): string[] {
  const linesByPlace = new Map<string, string[]>();
  for (const { name: fullName, namespace } of ids.map(nameAndNamespace)) {
    const name = fullName.replace(longGroup, '');
    const place = namespace ? `in ${namespace}:` : 'on';
    const lines = linesByPlace.get(place) ?? [];
    const fits = (lines.at(-1)?.length ?? listWidth) + name.length < listWidth;
    lines.push(fits ? `${lines.pop()}, ${name}` : `${place} ${name}`);
    linesByPlace.set(place, lines);
  }
  return [...linesByPlace.values()].flat();
}
