export interface Field {
  /** `commas` is one string here and a list in Rancher; `pairs` is a map here and a list of key=value there. */
  kind: 'text' | 'flag' | 'list' | 'commas' | 'pairs';
  /** Rancher's name for the field, if that differs. Null means that Rancher has no such field. */
  wire?: string | null;
  required?: boolean;
  /** The default in Rancher 2.11, used when a server does not state its own. */
  serverDefault?: string | string[];
  /** Terraform's default, where it works and differs from the server's. */
  preset?: string;
  /** Marks a sensitive field. Rancher returns the value of a `returned` field, and never that of a `password`. */
  secret?: 'returned' | 'password';
  /** A cloud credential can hold the field, and Rancher then discards the value that is sent. */
  inCredential?: boolean;
  /** Terraform has the field as a number, and writes 0 when it is unset. */
  zeroIsUnset?: boolean;
  /** The allowed values, in any letter case. */
  choices?: string[];
  /**
   * The older fields that this field replaces. It cannot be combined with them, and without it the first of them is
   * required.
   */
  succeeds?: string[];
}

export type Fields = Record<string, Field>;

export const text: Field = { kind: 'text' };
export const flag: Field = { kind: 'flag' };
export const list: Field = { kind: 'list' };
export const required: Field = { ...text, required: true };
export const secret: Field = { ...text, secret: 'returned' };
export const password: Field = { ...text, secret: 'password' };

export const credential = (field: Field): Field => ({ ...field, inCredential: true });

export function each(field: Field, names: string): Fields {
  return Object.fromEntries(names.split(' ').map((name) => [name, field]));
}

export function defaulted(defaults: Record<string, string>, field = text): Fields {
  return Object.fromEntries(
    Object.entries(defaults).map(([name, value]) => [name, { ...field, serverDefault: value }]),
  );
}
