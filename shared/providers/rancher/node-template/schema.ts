import * as z from 'zod';
import { despiteFaults } from '../../../model/input/despite-faults.ts';
import { either } from '../../../model/input/wording.ts';
import { isObject, type JsonObject } from '../../../model/json.ts';
import { text } from '../../../model/secret-reference.ts';
import { waitProperty } from '../../wait-property.ts';
import { drivers } from '../drivers/table.ts';
import { blockSchema, oneOf, secretText, textMap } from './block-schema.ts';

const taint = z.strictObject({
  key: text.min(1),
  value: text,
  effect: oneOf(['NoSchedule', 'PreferNoSchedule', 'NoExecute']).optional().describe('Default: NoSchedule.'),
  timeAdded: z
    .string()
    .refine(
      (value) => value === '' || z.iso.datetime({ offset: true }).safeParse(value).success,
      'must be a time such as 2025-01-31T12:00:00Z',
    )
    .optional(),
});

const common = z.strictObject({
  name: text.regex(/\S/, 'must not be empty').describe('For display: it can change, and need not be unique.'),
  description: text.optional(),
  cloudCredentialId: z
    .string()
    .regex(/^(?:[\w.-]+:[\w.-]+)?$/, 'must be an ID such as cattle-global-data:cc-xxxxx')
    .optional(),
  driverId: z
    .string()
    .regex(/^(?:\w[\w.-]*)?$/, 'must be an ID such as nd-xxxxx')
    .optional()
    .describe("The node driver to activate. Default: the one with the driver's name."),
  authCertificateAuthority: secretText.optional().describe('Sensitive.'),
  authKey: secretText.optional().describe('Sensitive.'),
  engineEnv: textMap.optional(),
  engineInsecureRegistry: z.array(text).optional(),
  engineInstallURL: text.optional().describe("Default: Rancher's setting engine-install-url."),
  engineLabel: textMap.optional(),
  engineOpt: textMap.optional(),
  engineRegistryMirror: z.array(text).optional(),
  engineStorageDriver: text.optional(),
  nodeTaints: z.array(taint).optional(),
  useInternalIpAddress: z.boolean().optional().describe('Default: true. A change replaces the template.'),
  labels: textMap.optional(),
  annotations: textMap.optional(),
  ...waitProperty,
});

/** With one driver's block besides. */
export type Properties = z.infer<typeof common> & JsonObject;

export const nodeTemplateSchema = common
  .extend(Object.fromEntries(drivers.map((driver) => [driver.block, blockSchema(driver)])))
  .superRefine((properties: Record<string, unknown>, context) => {
    const fault = (path: string[], message: string) => context.addIssue({ code: 'custom', path, message });
    const given = drivers.filter(({ block }) => properties[block] !== undefined);
    if (given.length === 0) fault([], `needs a driver block: ${either(drivers.map(({ block }) => block))}`);
    if (given.length > 1) fault([], `has ${given.map(({ block }) => block).join(' and ')}; keep one driver block`);

    for (const { block, fields } of properties.cloudCredentialId ? [] : given) {
      const values = properties[block];
      for (const [key, { required, inCredential }] of Object.entries(fields)) {
        const missing = required && inCredential && isObject(values) && values[key] === undefined;
        if (missing) fault([block, key], 'is required without cloudCredentialId');
      }
    }
  }, despiteFaults) as unknown as z.ZodType<Properties>;
