import * as z from 'zod';
import { text } from '../../../model/command.ts';
import { despiteProblems } from '../../../model/input/problems.ts';
import { isPrintable, unprintable } from '../../../model/names.ts';
import { waitProperty } from '../../terraform-attributes.ts';
import { fitsKey, tooLongName } from '../manifest/identity-problems.ts';
import { labelMap, labelValue, metadataMaps, qualifiedName } from '../typed/fields.ts';
import { checkNaming, longestPrefix } from '../typed/generated-name.ts';

const name = text
  .regex(/^(?!\.\.?$)[^/%]+$/, 'cannot be empty, "." or "..", nor hold "/" or "%"')
  .refine(isPrintable, unprintable)
  .refine(fitsKey, tooLongName);

const prefix = text
  .max(longestPrefix)
  .regex(/^[^/%]+$/, 'cannot be empty, nor hold "/" or "%"')
  .refine(isPrintable, unprintable);

const metadata = z
  .strictObject({
    name: name.optional().describe("The role's name."),
    generateName: prefix.optional().describe('In place of name: a prefix, to which five characters are added once.'),
    ...metadataMaps,
  })
  .superRefine(checkNaming, despiteProblems);

const isGiven = (list: unknown) => list !== undefined && !(Array.isArray(list) && list.length === 0);

const rule = z
  .strictObject({
    verbs: z.array(text).min(1).describe('Such as get, list or *.'),
    apiGroups: z.array(text).optional().describe('"" is the core group.'),
    resources: z.array(text).optional().describe('Such as pods or pods/log.'),
    resourceNames: z.array(text).optional().describe('Only the objects with these names. Default: all.'),
    nonResourceURLs: z.array(text).optional().describe('Paths such as /healthz, in place of groups and resources.'),
  })
  .superRefine((given, context) => {
    const problem = (key: string, message: string) => context.addIssue({ code: 'custom', path: [key], message });
    if (!isGiven(given.nonResourceURLs)) {
      if (!isGiven(given.apiGroups)) problem('apiGroups', 'is required without nonResourceURLs; "" is the core group');
      if (!isGiven(given.resources)) problem('resources', 'is required without nonResourceURLs');
    } else if ([given.apiGroups, given.resources, given.resourceNames].some(isGiven)) {
      problem('nonResourceURLs', 'cannot share a rule with apiGroups, resources or resourceNames; make two rules');
    }
  }, despiteProblems);

const requirement = z
  .strictObject({
    key: qualifiedName.describe("A label's key."),
    operator: z.enum(['In', 'NotIn', 'Exists', 'DoesNotExist']),
    values: z.array(labelValue).optional().describe('For In and NotIn.'),
  })
  .superRefine(({ operator, values }, context) => {
    const problem = (message: string) => context.addIssue({ code: 'custom', path: ['values'], message });
    if (['In', 'NotIn'].includes(operator) && !isGiven(values)) problem(`is required with ${operator}`);
    if (['Exists', 'DoesNotExist'].includes(operator) && isGiven(values)) problem(`must be left out with ${operator}`);
  }, despiteProblems);

const selector = z.strictObject({
  matchLabels: labelMap.optional().describe('Labels that a role must have.'),
  matchExpressions: z.array(requirement).optional().describe('Conditions that its labels must all meet.'),
});

export const clusterRoleSchema = z.strictObject({
  metadata,
  rules: z
    .array(rule)
    .min(1)
    .optional()
    .meta({
      aliases: ['rule'],
      description:
        'The rules of the role. If you give neither rules nor aggregationRule, the live rules are left alone.',
    }),
  aggregationRule: z
    .strictObject({
      clusterRoleSelectors: z
        .array(selector)
        .min(1)
        .describe('A role that matches any of these contributes its rules.'),
    })
    .optional()
    .describe('Has the cluster gather the rules from other roles. The gathered rules are an output.'),
  ...waitProperty,
});
