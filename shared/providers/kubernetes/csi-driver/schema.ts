import * as z from 'zod';
import { text } from '../../../model/command.ts';
import { despiteProblems } from '../../../model/input/problems.ts';
import { waitProperty } from '../../terraform-attributes.ts';
import { metadataMaps } from '../typed/fields.ts';
import { checkNaming, longestPrefix } from '../typed/generated-name.ts';

/** The release of Kubernetes that brought each field, its feature gate, and the release that turned the gate on. */
export const newerFields = {
  nodeAllocatableUpdatePeriodSeconds: { since: '1.33', gate: 'MutableCSINodeAllocatableCount', onSince: '1.35' },
  serviceAccountTokenInSecrets: { since: '1.35', gate: 'CSIServiceAccountTokenSecrets', onSince: '1.35' },
  preventPodSchedulingIfMissing: { since: '1.36', gate: 'VolumeLimitScaling', onSince: undefined },
};

export type NewerField = keyof typeof newerFields;

export function needsOf(field: NewerField): string {
  const { since, gate, onSince } = newerFields[field];
  const byDefault = onSince ? ` (on by default from ${onSince})` : '';
  return `Kubernetes ${since} or later with the feature gate ${gate}${byDefault}`;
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
  .superRefine(checkNaming, despiteProblems);

const tokenRequest = z.strictObject({
  audience: text.describe('"" is the audience of the API server.'),
  expirationSeconds: z
    .int()
    .min(600)
    .max(2 ** 32)
    .optional()
    .describe('How long a token lasts; at least 600.'),
});

const spec = z
  .strictObject({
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
    nodeAllocatableUpdatePeriodSeconds: z
      .int()
      .min(10)
      .optional()
      .describe(
        `How often a node's limit of volumes is read again; at least 10. Needs ${needsOf('nodeAllocatableUpdatePeriodSeconds')}.`,
      ),
    serviceAccountTokenInSecrets: z
      .boolean()
      .optional()
      .describe(
        `Whether the tokens of tokenRequests reach the driver as secrets, and not in the volume's context. Needs ${needsOf('serviceAccountTokenInSecrets')}.`,
      ),
    preventPodSchedulingIfMissing: z
      .boolean()
      .optional()
      .describe(
        `Whether pods with the driver's volumes stay off nodes that lack the driver. Needs ${needsOf('preventPodSchedulingIfMissing')}.`,
      ),
  })
  .superRefine(({ serviceAccountTokenInSecrets, tokenRequests }, context) => {
    if (serviceAccountTokenInSecrets === undefined || (tokenRequests && tokenRequests.length !== 0)) return;
    const message = 'needs tokenRequests; add a request, or leave it out';
    context.addIssue({ code: 'custom', path: ['serviceAccountTokenInSecrets'], message });
  }, despiteProblems);

export const csiDriverSchema = z.strictObject({ metadata, spec: spec.optional(), ...waitProperty });

export const specKeys = Object.keys(spec.shape);
