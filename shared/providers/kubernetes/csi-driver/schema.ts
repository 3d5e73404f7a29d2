import { createHash } from 'node:crypto';
import * as z from 'zod';
import { text } from '../../../model/command.ts';
import { despiteProblems } from '../../../model/input/problems.ts';
import type { Expansion } from '../../../model/resource-type.ts';
import { waitProperty } from '../../terraform-attributes.ts';
import { parseId } from '../object-id.ts';
import { metadataMaps } from '../typed/fields.ts';

/**
 * The suffix has the form that the API server uses for `generateName`, so that an imported object's name is recognized
 * too.
 */
const alphabet = 'bcdfghjklmnpqrstvwxz2456789';
const suffixLength = 5;
const suffix = new RegExp(`^[${alphabet}]{${suffixLength}}$`);

export const longestPrefix = 63 - suffixLength;

/** Davit generates the name itself, because the name must be stored before the object is created. */
export function generatedName(prefix: string, { existing, seed }: Expansion): string {
  const names = existing.map(({ id }) => parseId(id).name);
  const kept = names.find((name) => name.startsWith(prefix) && suffix.test(name.slice(prefix.length)));
  const bytes = createHash('sha256').update(seed).digest().subarray(0, suffixLength);
  return kept ?? prefix + [...bytes].map((byte) => alphabet[byte % alphabet.length]).join('');
}

const metadata = z
  .strictObject({
    name: z
      .string()
      .max(253)
      .regex(/^[A-Za-z\d](?:[A-Za-z\d.-]*[A-Za-z\d])?$/, 'must be letters, digits, "-" and ".", as in disk.example.com')
      .optional()
      .describe('The name that the driver reports for itself.'),
    generateName: z
      .string()
      .max(longestPrefix)
      .regex(/^[A-Za-z\d][A-Za-z\d.-]*$/, 'must be letters, digits, "-" and ".", as in disk-')
      .optional()
      .describe('In place of name: a prefix, to which five characters are added once.'),
    ...metadataMaps,
  })
  .superRefine(({ name, generateName }, context) => {
    if ((name === undefined) !== (generateName === undefined)) return;
    const message = name === undefined ? 'needs name or generateName' : 'has both name and generateName; keep one';
    context.addIssue({ code: 'custom', message });
  }, despiteProblems);

const tokenRequest = z.strictObject({
  audience: text.describe('"" is the audience of the API server.'),
  expirationSeconds: z
    .int()
    .min(600)
    .max(2 ** 32)
    .optional()
    .describe('How long a token lasts; at least 600.'),
});

const spec = z.strictObject({
  attachRequired: z.boolean().describe('Whether volumes are attached before they are mounted. Forces replacement.'),
  podInfoOnMount: z.boolean().optional().describe('Whether the driver is told which pod a mount is for.'),
  volumeLifecycleModes: z
    .array(z.enum(['Persistent', 'Ephemeral']))
    .optional()
    .describe('Forces replacement. Default: Persistent.'),
  fsGroupPolicy: z
    .enum(['ReadWriteOnceWithFSType', 'File', 'None'])
    .optional()
    .describe("When a volume's files are given to the pod's fsGroup."),
  storageCapacity: z.boolean().optional().describe('Whether scheduling heeds the capacity that the driver reports.'),
  requiresRepublish: z.boolean().optional().describe('Whether mounted volumes are published again periodically.'),
  tokenRequests: z.array(tokenRequest).optional().describe("The pod's service account tokens that the driver gets."),
  seLinuxMount: z.boolean().optional().describe('Whether the driver can mount with an SELinux context.'),
});

export const csiDriverSchema = z.strictObject({ metadata, spec: spec.optional(), ...waitProperty });

export const specKeys = Object.keys(spec.shape);
