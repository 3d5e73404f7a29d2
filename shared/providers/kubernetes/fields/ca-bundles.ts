import { type Json, pointerOf } from '../../../model/json.ts';
import type { LiveObject } from '../api/cluster.ts';
import type { KubeObject } from '../manifest/objects.ts';
import { kindOf } from '../object-id.ts';
import { declaredAt, type Field, find, isOurs } from './managed-fields.ts';
import { valueAt, without } from './paths.ts';

/** The `caBundle` fields that a CA injector, such as cert-manager's, fills in. */
function bundlesIn(live: LiveObject): Field[] {
  const kind = kindOf(live);
  if (kind === 'apiregistration.k8s.io/APIService') return [['f:spec', 'f:caBundle']];
  const inClient = ['f:clientConfig', 'f:caBundle'];
  if (kind === 'apiextensions.k8s.io/CustomResourceDefinition')
    return [['f:spec', 'f:conversion', 'f:webhook', ...inClient]];
  if (!kind.startsWith('admissionregistration.k8s.io/') || !Array.isArray(live.webhooks)) return [];
  return live.webhooks.map((hook) => [
    'f:webhooks',
    `k:${JSON.stringify({ name: valueAt(hook, ['name']) })}`,
    ...inClient,
  ]);
}

const holdsCertificate = (bundle: Json | undefined) =>
  typeof bundle === 'string' && /-----BEGIN CERTIFICATE-----\s+MI/.test(Buffer.from(bundle, 'base64').toString());

/**
 * Drops each empty or placeholder `caBundle`, such as `Cg==`, that an injector has since filled, so that an apply keeps
 * the certificate. `filled` has their pointers in the live object. A bundle that only Davit has set is overwritten as
 * declared.
 */
export function withoutFilledBundles(object: KubeObject, live: LiveObject): { object: KubeObject; filled: string[] } {
  const filled = bundlesIn(live).flatMap((field) => {
    const [declared, livePath] = [declaredAt(object, field), find(live, field)];
    if (declared === undefined || holdsCertificate(declared)) return [];
    if (!livePath || !holdsCertificate(valueAt(live, livePath))) return [];
    const owners = (live.metadata.managedFields ?? []).filter(({ fieldsV1 }) => valueAt(fieldsV1, field));
    if (owners.length > 0 && owners.every(isOurs)) return [];
    return { livePath, declaredPath: [...(find(object, field.slice(0, -1)) ?? []), 'caBundle'] };
  });
  const placeholders = filled.map(({ declaredPath }) => declaredPath);
  return {
    object: without(object, placeholders) as KubeObject,
    filled: filled.map(({ livePath }) => pointerOf(livePath)),
  };
}
