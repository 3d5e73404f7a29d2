import { DavitError } from '../../../model/errors.ts';
import { valueAt } from '../fields/paths.ts';
import type { KubeObject } from './objects.ts';

/** Helm trims each event and ignores its case. `test-failure` and `crd-install` are Helm 2's. */
function eventsOf(object: KubeObject): string[] {
  const events = valueAt(object, ['metadata', 'annotations', 'helm.sh/hook']);
  return typeof events === 'string' ? events.split(',').map((event) => event.trim().toLowerCase()) : [];
}

const isInstalling = (event: string) => /^((pre|post)-(install|upgrade)|crd-install)$/.test(event);
const isIdle = (event: string) => /^((pre|post)-(delete|rollback)|test(-success|-failure)?)$/.test(event);

/** Whether Helm makes the object only for a delete, a rollback or a test, and so never during an install or upgrade. */
export function isIdleHook(object: KubeObject): boolean {
  const events = eventsOf(object);
  return events.some(isIdle) && !events.some(isInstalling);
}

/**
 * Leaves out Helm's delete, rollback and test hooks. `helm template` prints them among the objects, and creating a
 * `pre-delete` Job would run the chart's uninstall.
 */
export function withoutIdleHooks(objects: KubeObject[], warn: (warning: string) => void): KubeObject[] {
  const hooks = objects.filter(isIdleHook);
  if (hooks.length === objects.length) {
    const cause = 'The manifest holds only Helm hooks for delete, rollback or test, which Davit does not make';
    const advice = 'Check the command that made it; to remove everything, delete the resource.';
    throw new DavitError('InvalidRequest', `${cause}, so applying it would prune everything. ${advice}`);
  }
  for (const hook of hooks) {
    const events = eventsOf(hook).filter(isIdle).join(', ');
    const advice = 'To make it as an ordinary object, remove its annotation helm.sh/hook.';
    warn(`${hook.kind} ${hook.metadata.name} is not made, as it is a Helm hook for ${events}. ${advice}`);
  }
  return objects.filter((object) => !isIdleHook(object));
}
