export interface Field {
  /** `commas` is one string here and a list in Rancher; `pairs` is a map here and a list of key=value there. */
  kind: 'text' | 'flag' | 'list' | 'commas' | 'pairs';
  /** Rancher's name for it, if that differs. With null, Rancher has no such field. */
  wire?: string | null;
  required?: boolean;
  /** Rancher 2.11's, for a server that does not state its own. */
  serverDefault?: string | string[];
  /** Terraform's default, where that is sound and is not the server's. */
  preset?: string;
  /** Rancher returns a `clear` one, and never a `password`. */
  secret?: 'returned' | 'password';
  /** A cloud credential can hold it, and Rancher then discards the value that is sent. */
  inCredential?: boolean;
  /** It is a number in Terraform, which has 0 for one that is unset. */
  zeroIsUnset?: boolean;
  /** In any letter case. */
  choices?: string[];
  /** The older fields that it stands in for. They exclude it, and without it the first is required. */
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
