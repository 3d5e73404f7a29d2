import { isObject } from '../../../model/json.ts';
import { withoutEmpties } from '../typed/fields.ts';
import { typedKind } from '../typed/typed-kind.ts';
import { csiDriverSchema, generatedName, specKeys } from './schema.ts';

export const csiDriverType = typedKind({
  name: 'kubernetes_csi_driver',
  description: 'A CSIDriver, which tells the cluster how to treat a storage driver.',
  timeouts: { create: 300, update: 300, delete: 1200 },
  apiVersion: 'storage.k8s.io/v1',
  kind: 'CSIDriver',
  schema: csiDriverSchema,

  contentOf({ metadata: { name, generateName = '', ...maps }, spec }, expansion) {
    const metadata = { name: name ?? generatedName(generateName, expansion), ...withoutEmpties(maps) };
    return { content: { metadata, ...(spec && { spec: withoutEmpties(spec) }) } };
  },

  propertiesOf({ spec, ...rest }) {
    // A newer server defaults its new boolean fields to false. Those are dropped, so that the schema does not refuse
    // the import.
    const chosen = Object.entries(isObject(spec) ? spec : {}).filter(
      ([key, value]) => value !== false || specKeys.includes(key),
    );
    return { ...rest, spec: Object.fromEntries(chosen) };
  },
});
