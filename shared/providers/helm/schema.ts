import * as z from 'zod';
import { text } from '../../model/command.ts';
import { despiteProblems } from '../../model/input/problems.ts';
import { isBase64 } from '../../model/input/text.ts';
import type { Json } from '../../model/json.ts';
import { dnsLabel } from '../kubernetes/manifest/identity-problems.ts';
import { waitProperty } from '../terraform-attributes.ts';
import { maxArchiveBytes } from './limits.ts';

export const longestReleaseName = 53;
export const releaseNamePattern = /^[a-z\d]([a-z\d-]*[a-z\d])?(\.[a-z\d]([a-z\d-]*[a-z\d])?)*$/;

const setting = z.strictObject({
  name: z.string().min(1).max(1024).describe('The path of a value, as in `helm --set`: `image.tag` or `hosts[0]`.'),
  value: z.union([z.string(), z.number(), z.boolean()]).describe('May hold a secret reference, and is then a string.'),
  type: z
    .enum(['auto', 'string', 'literal'])
    .optional()
    .describe('As --set, --set-string or --set-literal. Default: auto.'),
});

export const releaseSchema = z
  .strictObject({
    name: z
      .string()
      .max(longestReleaseName)
      .regex(releaseNamePattern, 'must be lower-case letters, digits, "-" and ".", with a letter or digit at each end')
      .optional()
      .describe("The release's name. It cannot change. Default: the resource's name, or a member's key."),
    namespace: z
      .string()
      .regex(dnsLabel, 'must be up to 63 lower-case letters, digits and "-", with no "-" at either end')
      .optional()
      .describe("The release's namespace. It cannot change. Default: default."),
    createNamespace: z.boolean().optional().describe('Create the namespace if it is missing. Default: false.'),
    repository: text.max(2048).optional().describe('An https:// repository, or an oci:// registry and path.'),
    chart: text
      .min(1)
      .max(2048)
      .describe("The chart's name in the repository, or a whole oci:// or https:// URL. With archive, only a label."),
    version: text.max(256).optional().describe('A version or a range. Default: the newest stable one.'),
    archive: z
      .string()
      .max(Math.ceil(maxArchiveBytes / 3) * 4, `is over the limit of ${maxArchiveBytes / 2 ** 20} MiB for a chart`)
      .refine(isBase64, 'must be a .tgz in base64')
      .optional()
      .describe('The chart itself, as a .tgz in base64. The command fills this in for a local chart.'),
    values: z
      .union([z.record(z.string(), z.custom<Json>()), z.array(z.string()).max(100)])
      .optional()
      .describe('A mapping, or a list of YAML texts that are merged in order. Strings may hold secret references.'),
    set: z.array(setting).max(500).optional().describe('Single values, which override values.'),
    setSensitive: z
      .array(setting)
      .max(100)
      .optional()
      .describe('Single strings that override set, and are masked wherever the chart puts them.'),
    skipCrds: z.boolean().optional().describe("Leave out the chart's crds/ folder. Default: false."),
    ...waitProperty,
  })
  .superRefine(({ archive, repository }, context) => {
    if (archive === undefined || repository === undefined) return;
    context.addIssue({ code: 'custom', path: ['repository'], message: 'cannot be given with archive' });
  }, despiteProblems);

export type ReleaseProperties = z.infer<typeof releaseSchema>;
