import { createHash } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import type { FieldChange } from '../../../model/operation.ts';
import type { Spec } from './spec.ts';

export type Field = keyof Spec;

const fixed = new Set<Field>([
  'clusterId',
  'name',
  'nodeType',
  'containerRuntime',
  'placementGroupId',
  'zone',
  'rootVolumeType',
  'rootVolumeSizeInGb',
  'publicIpDisabled',
]);

function isLeftToScaleway(wanted: Spec, field: Field): boolean {
  if (field === 'size') return wanted.autoscaling;
  // `default_volume_type` is never drift, because it reads back as the type that Scaleway chose.
  if (field === 'rootVolumeType' && wanted[field] === 'default_volume_type') return true;
  return wanted[field] === undefined;
}

/** No pool can be downgraded, so one that Scaleway has upgraded further is no drift. */
export const isAtLeast = (live = '', wanted = ''): boolean => live.localeCompare(wanted, 'en', { numeric: true }) >= 0;

export function differing(wanted: Spec, live: Spec): Field[] {
  const isSame = (field: Field) =>
    field === 'version' ? isAtLeast(live.version, wanted.version) : isDeepStrictEqual(wanted[field], live[field]);
  return (Object.keys(wanted) as Field[]).filter((field) => !isLeftToScaleway(wanted, field) && !isSame(field));
}

/** `forcedBy` is empty if the live pool can become the wanted one. */
export function compared(wanted: Spec, live: Spec): { fields: FieldChange[]; forcedBy: string[] } {
  const fields = differing(wanted, live);
  return {
    fields: fields.map((field) => ({ path: `/${field}`, before: live[field], after: wanted[field] })),
    forcedBy: fields.filter((field) => fixed.has(field)).map((field) => `/${field}`),
  };
}

/** A digest of a pool's settings. Scaleway has no resource version, and `updated_at` also changes with the status. */
export function versionOf(live: Spec): string {
  const settings = { ...live, size: live.autoscaling ? undefined : live.size };
  return createHash('sha256').update(JSON.stringify(settings)).digest('base64url');
}
