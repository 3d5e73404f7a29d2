import * as z from 'zod';
import { connectionKeys, credentialSchema } from '../../model/connection.ts';

const eksSchema = z.strictObject({
  clusterName: z
    .string()
    .regex(/^[A-Za-z\d][\w-]{0,99}$/, "must be the cluster's name, not its ARN or URL")
    .describe('The name, not the ARN.'),
  region: z
    .string()
    .regex(/^[a-z]+(-[a-z]+)+-\d+$/, 'must be a region such as eu-west-1')
    .optional()
    .describe("Default: Davit's own."),
  roleArn: z
    .string()
    .regex(/^arn:[a-z-]+:iam::\d{12}:role\/\S+$/, 'must be an ARN such as arn:aws:iam::111122223333:role/davit')
    .optional()
    .describe(
      "The IAM role to assume, both to describe the cluster and to sign in to it. Default: each function's own.",
    ),
});

export type Eks = z.infer<typeof eksSchema>;

export const connectionSchema = z
  .strictObject({
    provider: z.literal('kubernetes'),
    kubeconfig: credentialSchema.optional().describe("Holds the kubeconfig's text. Either this or eks is required."),
    context: z.string().min(1).optional().describe("Default: the kubeconfig's current context."),
    proxyFromEnvironment: z
      .boolean()
      .optional()
      .describe('Honour HTTPS_PROXY, HTTP_PROXY and NO_PROXY where the kubeconfig has no proxy-url. Default: false.'),
    eks: eksSchema.optional().describe('An EKS cluster, on AWS only.'),
    ...connectionKeys,
  })
  .refine(({ kubeconfig, eks }) => kubeconfig ?? eks, 'needs kubeconfig or eks')
  .refine(
    ({ kubeconfig, context, eks }) => !(eks && (kubeconfig ?? context)),
    'has eks, so it takes no kubeconfig or context',
  )
  .refine(({ eks, proxyFromEnvironment }) => !(eks && proxyFromEnvironment), 'has eks, so it takes no proxy');

export type KubernetesConnection = z.infer<typeof connectionSchema>;
