import * as z from 'zod';

/** Where a credential is kept: in Secrets Manager, or for `davit serve` in a variable or a file. */
export const credentialSchema = z.union([
  z.strictObject({ secret: z.string().min(1) }),
  z.strictObject({ env: z.string().min(1) }),
  z.strictObject({ file: z.string().min(1) }),
]);

export type Credential = z.infer<typeof credentialSchema>;

/** What every provider's connection schema has beside its own keys. */
export const connectionKeys = {
  allow: z.array(z.string()).optional().describe('Resource names that may use it; * matches anything. Default: all.'),
};

export interface Connection {
  provider: string;
  allow?: string[];
  [setting: string]: unknown;
}

export type Connections = Record<string, Connection>;

/** The environment variable in which functions find their connections, as JSON. */
export const connectionsVariable = 'DAVIT_CONNECTIONS';

export function credentialsOf(connection: Connection): Credential[] {
  return Object.values(connection).flatMap((setting) => credentialSchema.safeParse(setting).data ?? []);
}

export function allows({ allow }: Connection, resource: string): boolean {
  const matches = (pattern: string) =>
    new RegExp(`^${pattern.replace(/[^\w*]/g, '\\$&').replace(/\*+/g, '.*')}$`).test(resource);
  return allow?.some(matches) ?? true;
}
