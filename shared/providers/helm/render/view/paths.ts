/** What a path of the Kubernetes API asks for. Without `plural` that is discovery, and without `name` a list. */
export interface ApiPath {
  group: string;
  version: string;
  namespace?: string;
  plural?: string;
  name?: string;
}

const word = '[a-z\\d][a-z\\d.-]*';
const pattern = new RegExp(
  `^/(?:api|apis/(?<group>${word}))/(?<version>${word})` +
    `(?:(?:/namespaces/(?<namespace>[^/]+))?/(?<plural>${word})(?:/(?<name>[^/]+))?)?$`,
);

/** Undefined for anything deeper than an object, and for a name that could change the path when it is sent on. */
export function parsePath(path: string): ApiPath | undefined {
  const parts = pattern.exec(path)?.groups;
  if (!parts) return undefined;
  try {
    const [namespace, name] = [parts.namespace, parts.name].map((part) => part && decodeURIComponent(part));
    if ([namespace, name].some((part) => part && /^\.\.?$|[/%]/.test(part))) return undefined;
    return { group: parts.group ?? '', version: parts.version ?? '', namespace, plural: parts.plural, name };
  } catch {
    return undefined;
  }
}

export const rootOf = (group: string, version: string) => (group ? `/apis/${group}/${version}` : `/api/${version}`);

export function formatPath({ group, version, namespace, plural, name }: ApiPath): string {
  const steps = [...(namespace ? ['namespaces', namespace] : []), plural, name].filter((step) => step !== undefined);
  return [rootOf(group, version), ...steps.map(encodeURIComponent)].join('/');
}
