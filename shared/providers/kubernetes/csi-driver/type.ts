import { isObject } from '../../../model/json.ts';
import { withoutEmpties } from '../typed/fields.ts';
import { typedKind } from '../typed/typed-kind.ts';
import { checkingNewerFields } from './newer-fields.ts';
import { csiDriverSchema, specKeys } from './schema.ts';

const plainType = typedKind({
  name: 'kubernetes_csi_driver',
  description: 'A CSIDriver, which tells the cluster how to treat a storage driver.',
  timeouts: { create: 300, update: 300, delete: 1200 },
  apiVersion: 'storage.k8s.io/v1',
  kind: 'CSIDriver',
  schema: csiDriverSchema,

  contentOf: ({ spec }, metadata) => ({ content: { metadata, ...(spec && { spec: withoutEmpties(spec) }) } }),

  propertiesOf({ spec, ...rest }) {
    // A newer server defaults its new boolean fields to false. Those are dropped, so that the schema does not refuse
    // the import.
    const chosen = Object.entries(isObject(spec) ? spec : {}).filter(
      ([key, value]) => value !== false || specKeys.includes(key),
    );
    return { ...rest, spec: Object.fromEntries(chosen) };
  },
});

export const csiDriverType = checkingNewerFields(plainType);
