/** An object as kubectl names it: `deployment/web`, `deploy.apps/web` or `deployments.v1.apps/web`. */
export interface KubectlName {
  /** A kind, its plural or its short name, in lower case. */
  resource: string;
  /** What follows the first dot: a group, or a version and a group. */
  qualifier?: string;
  name: string;
}

/** Undefined for any other text. A provider ID has three slashes, so it never passes for kubectl's name. */
export function parseKubectlName(text: string): KubectlName | undefined {
  const [, resource, qualifier, name] = /^([a-z][a-z\d-]*)(?:\.([a-z\d.-]+))?\/([^/]+)$/i.exec(text) ?? [];
  if (!resource || !name) return undefined;
  return { resource: resource.toLowerCase(), qualifier: qualifier?.toLowerCase(), name };
}

/** The version is ignored, as every version serves the same objects. The core group is the empty string. */
export function fitsGroup({ qualifier }: KubectlName, group: string): boolean {
  return qualifier === undefined || [qualifier, qualifier.replace(/^v\d+[a-z\d]*(\.|$)/, '')].includes(group);
}
