import * as z from 'zod';
import type { Credential } from '../../model/connection.ts';
import { DavitError } from '../../model/errors.ts';
import type { Access } from '../../model/provider.ts';

export const urlSchema = z.string().refine((text) => {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  return url !== undefined && /^https?:$/.test(url.protocol) && !url.username && !url.password;
}, 'must be an http or https URL with no credentials in it');

/** Reads a credential for use in a header. It is trimmed, because a file usually ends with a line break. */
export async function tokenFrom(access: Access, source: Credential): Promise<string> {
  const token = (await access.credential(source)).trim();
  if (/^[\x21-\x7e]+$/.test(token)) return token;
  const cause = `The credential of connection ${access.connection} is empty, or is more than one word of ASCII.`;
  throw new DavitError('InvalidCredentials', `${cause} It must hold the token alone.`);
}
