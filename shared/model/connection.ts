import * as z from 'zod';
import { splitMemberName } from './names.ts';

/** Where a credential is kept: in Secrets Manager, or for `davit serve` in a variable or a file. */
export const credentialSchema = z.union([
  z.strictObject({
    secret: z.string().min(1),
    roleArn: z.string().min(1).optional().describe('A role to assume in order to read the secret.'),
  }),
  z.strictObject({ env: z.string().min(1) }),
  z.strictObject({ file: z.string().min(1) }),
]);

export type Credential = z.infer<typeof credentialSchema>;

/** What every provider's connection schema has beside its own keys. */
export const connectionKeys = {
  allow: z
    .array(z.string())
    .optional()
    .describe('The names of the resources that may use this; * matches anything. Default: all.'),
  showForeignValues: z
    .boolean()
    .optional()
    .describe(
      'Show the live values of an object that a plan would adopt. Whoever may plan can then read any object but a Secret. Default: false.',
    ),
};

export interface Connection {
  provider: string;
  allow?: string[];
  showForeignValues?: boolean;
  /** When a stack last changed the connection. */
  changedAt?: string;
  [setting: string]: unknown;
}

export type Connections = Record<string, Connection>;

/** The secrets that a resource may refer to, by the ID that references use. */
export type Secrets = Record<string, Credential & { allow?: string[] }>;

export const chartRepositorySchema = z.strictObject({
  url: z
    .string()
    .regex(/^(https?|oci):\/\/[^\s@?#]+$/i, 'must be an https://, http:// or oci:// URL, without a login')
    .describe('The entry covers this URL and everything below it.'),
  username: z.string().min(1).optional(),
  password: credentialSchema.optional(),
  caCerts: z
    .union([z.string().min(1), credentialSchema])
    .optional()
    .describe("Certificate authorities in PEM, to trust instead of the system's."),
  allow: connectionKeys.allow,
});

export type ChartRepository = z.infer<typeof chartRepositorySchema>;
export type ChartRepositories = Record<string, ChartRepository>;

/** The settings, which are fixed at deploy time. */
export interface Settings {
  connections: Connections;
  secrets?: Secrets;
  driftCheckMinutes?: number;
  chartRepositories?: ChartRepositories;
}

/** The environment variable in which functions find the settings, as JSON. */
export const settingsVariable = 'DAVIT_SETTINGS';

export function credentialsOf(entry: Connection | ChartRepository): Credential[] {
  return Object.values(entry).flatMap((setting) => credentialSchema.safeParse(setting).data ?? []);
}

/** A member has the rights of its group's name, so that a key or a connection in its own name opens nothing. */
export function allows({ allow }: { allow?: string[] }, resource: string): boolean {
  const name = splitMemberName(resource)?.group ?? resource;
  return allow?.some((pattern) => matches(pattern, name)) ?? true;
}

/** Matches a pattern with stars in linear time. A regular expression would backtrack. */
function matches(pattern: string, name: string): boolean {
  const [first = '', ...between] = pattern.split('*');
  const last = between.pop();
  if (last === undefined) return name === first;
  let end = first.length;
  for (const part of between) {
    const at = name.indexOf(part, end);
    if (at < 0) return false;
    end = at + part.length;
  }
  return name.startsWith(first) && name.slice(end).endsWith(last);
}
