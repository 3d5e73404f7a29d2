// The parts of a kubeconfig that Davit uses. No message here may quote a value.
import * as z from 'zod';
import { isProxyUrl, proxyRule } from '../../../http/proxy.ts';

/** kubectl writes null for what is unset, and takes an empty string for the same. */
const optional = <T extends z.ZodType>(schema: T) =>
  z.preprocess((value) => (value === null || value === '' ? undefined : value), schema.optional());

const mapping = <Shape extends z.ZodRawShape>(shape: Shape) =>
  z.looseObject(shape, 'must be a mapping. Check the indentation, and that a space follows each colon');
const list = <T extends z.ZodType>(item: T) => optional(z.array(item, 'must be a list'));

const text = z.union([z.string(), z.number(), z.boolean()], 'must be a string').transform(String);
const flag = optional(z.boolean('must be true or false, without quotes'));
const headerValue = text.refine((value) => !/\p{Cc}/u.test(value), 'must be one line');
const base64 = text.refine(
  (value) => /^[\w+/=\s-]*$/.test(value) && !/^(-----|DATA\+OMITTED$|REDACTED$)/.test(value),
  'must be the base64 of a PEM file, as kubectl config view --raw prints it',
);

export const isToken = (value: string): boolean => /^[\x20-\x7e]+$/.test(value);

const token = text
  .transform((value) => value.trim())
  .refine(isToken, 'must be one line of ASCII')
  .refine((value) => value !== 'REDACTED', 'was left out by kubectl config view. Export the kubeconfig with --raw');

export const clusterSchema = mapping({
  server: z
    .string('is required, as a URL such as https://host:6443')
    .trim()
    .refine((url) => /^https?:\/\/\S+$/i.test(url) && URL.canParse(url), 'must be a URL such as https://host:6443')
    .transform((url) => url.replace(/^https?/i, (scheme) => scheme.toLowerCase())),
  'certificate-authority': optional(text),
  'certificate-authority-data': optional(base64),
  'insecure-skip-tls-verify': flag,
  'tls-server-name': optional(text),
  'proxy-url': optional(text.refine(isProxyUrl, proxyRule)),
  'disable-compression': flag,
  extensions: list(mapping({ name: optional(text), extension: z.unknown().optional() })),
});

const execSchema = mapping({
  apiVersion: optional(text),
  command: z.string('is required').min(1, 'is required'),
  args: list(text),
  env: list(mapping({ name: text, value: text.nullish() })),
  installHint: optional(text),
  provideClusterInfo: flag,
});

export const userSchema = mapping({
  token: optional(token),
  tokenFile: optional(text),
  /** Unknown to kubectl, but @kubernetes/client-node reads it. */
  'token-file': optional(text),
  username: optional(text),
  password: optional(text),
  'client-certificate': optional(text),
  'client-certificate-data': optional(base64),
  'client-key': optional(text),
  'client-key-data': optional(base64),
  as: optional(headerValue),
  'as-uid': optional(headerValue),
  'as-groups': list(headerValue),
  'as-user-extra': optional(z.record(z.string(), z.array(headerValue, 'must be a list'), 'must be a mapping')),
  exec: optional(execSchema),
  'auth-provider': optional(
    mapping({ name: text, config: optional(z.record(z.string(), z.unknown(), 'must be a mapping')) }),
  ),
});

export const contextSchema = mapping({ cluster: text, user: optional(text) });

/** Only the chosen entries are validated, so that a broken entry does not affect other contexts. */
const entries = list(z.unknown());

export const fileSchema = mapping({
  'current-context': optional(text),
  clusters: entries,
  users: entries,
  contexts: entries,
});

export type Cluster = z.infer<typeof clusterSchema>;
export type User = z.infer<typeof userSchema>;
export type Exec = z.infer<typeof execSchema>;
