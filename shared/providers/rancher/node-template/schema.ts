import * as z from 'zod';
import { text } from '../../../model/command.ts';
import { despiteProblems } from '../../../model/input/problems.ts';
import { either } from '../../../model/input/wording.ts';
import { isObject, type JsonObject } from '../../../model/json.ts';
import { waitProperty } from '../../terraform-attributes.ts';
import { drivers } from '../drivers/table.ts';
import { blockSchema, oneOf, secretText, textMap } from './block-schema.ts';

const taint = z.strictObject({
  key: text.min(1),
  value: text,
  effect: oneOf(['NoSchedule', 'PreferNoSchedule', 'NoExecute'])
    .optional()
    .describe('NoSchedule, PreferNoSchedule or NoExecute. Default: NoSchedule.'),
  timeAdded: z
    .string()
    .refine(
      (value) => value === '' || z.iso.datetime({ offset: true }).safeParse(value).success,
      'must be a time such as 2025-01-31T12:00:00Z',
    )
    .optional()
    .describe('Such as 2025-01-31T12:00:00Z.'),
});

const common = z.strictObject({
  name: text.regex(/\S/, 'must not be empty').describe('For display: it can change, and need not be unique.'),
  description: text.optional().describe('For display.'),
  cloudCredentialId: z
    .string()
    .regex(/^(?:[\w.-]+:[\w.-]+)?$/, 'must be an ID such as cattle-global-data:cc-xxxxx')
    .optional()
    .describe('Such as cattle-global-data:cc-xxxxx.'),
  driverId: z
    .string()
    .regex(/^(?:\w[\w.-]*)?$/, 'must be an ID such as nd-xxxxx')
    .optional()
    .describe("The node driver to activate. Default: the one with the driver's name."),
  authCertificateAuthority: secretText.optional().describe('Sensitive.'),
  authKey: secretText.optional().describe('Sensitive.'),
  engineEnv: textMap.optional().describe("The Docker engine's environment."),
  engineInsecureRegistry: z.array(text).optional().describe('Registries that the engine may reach insecurely.'),
  engineInstallURL: text
    .optional()
    .describe("The script that installs the engine. Default: Rancher's setting engine-install-url."),
  engineLabel: textMap.optional().describe("The engine's labels."),
  engineOpt: textMap.optional().describe("The engine's options."),
  engineRegistryMirror: z.array(text).optional().describe("The engine's registry mirrors."),
  engineStorageDriver: text.optional().describe("The engine's storage driver."),
  nodeTaints: z.array(taint).optional().describe('For every node.'),
  useInternalIpAddress: z
    .boolean()
    .optional()
    .describe('If left out, the live value is kept. Forces replacement. Default: true.'),
  labels: textMap
    .optional()
    .describe('Davit never removes a key with cattle.io/, and removes a key with rancher.io/ only if Davit set it.'),
  annotations: textMap.optional().describe('As for labels. Davit adds davit/mark.'),
  ...waitProperty,
});

/** The common properties, plus the block of one driver. */
export type Properties = z.infer<typeof common> & JsonObject;

export const nodeTemplateSchema = common
  .extend(Object.fromEntries(drivers.map((driver) => [driver.block, blockSchema(driver)])))
  .superRefine((properties: Record<string, unknown>, context) => {
    const problem = (path: string[], message: string) => context.addIssue({ code: 'custom', path, message });
    const given = drivers.filter(({ block }) => properties[block] !== undefined);
    if (given.length === 0) problem([], `needs a driver block: ${either(drivers.map(({ block }) => block))}`);
    if (given.length > 1) problem([], `has ${given.map(({ block }) => block).join(' and ')}; keep one driver block`);

    for (const { block, fields } of properties.cloudCredentialId ? [] : given) {
      const values = properties[block];
      for (const [key, { required, inCredential }] of Object.entries(fields)) {
        const missing = required && inCredential && isObject(values) && values[key] === undefined;
        if (missing) problem([block, key], 'is required without cloudCredentialId');
      }
    }
  }, despiteProblems) as unknown as z.ZodType<Properties>;
