import { DavitError } from '../../../model/errors.ts';
import { digestPattern } from './answers.ts';

/** A chart in a registry: `oci://HOST/NAME[:TAG][@DIGEST]`. */
export interface Reference {
  host: string;
  name: string;
  tag?: string;
  /** The digest of the manifest, not of the archive. */
  digest?: string;
}

const referencePattern = /^oci:\/\/([\w.:[\]-]+)\/([^:@]+)(?::([^@]*))?(?:@(.*))?$/i;
const namePartPattern = /^[a-z\d]+(?:(?:\.|__?|-+)[a-z\d]+)*$/;
const tagPattern = /^\w[\w.+-]{0,127}$/;

export function parseReference(text: string): Reference {
  const [, host = '', name = '', tag, digest] = referencePattern.exec(text) ?? [];
  if (!host || !URL.canParse(`https://${host}`)) throw invalid('must be oci://HOST/NAME, without a login');
  if (name.length > 255 || !name.split('/').every((part) => namePartPattern.test(part))) {
    throw invalid('must have a name of lower-case letters and digits, with ".", "_", "-" or "/" between them');
  }
  if (tag !== undefined && !tagPattern.test(tag))
    throw invalid('must have a tag such as 1.2.3. Give a range in version');
  if (digest !== undefined && !digestPattern.test(digest)) {
    throw invalid('must have a digest of "sha256:" and 64 lower-case hexadecimal digits');
  }
  return { host: host.toLowerCase(), name, tag, digest };
}

/** The message does not quote the reference, which may hold a password. */
const invalid = (rule: string) => new DavitError('InvalidRequest', `The chart's OCI reference ${rule}.`);

export const referenceText = ({ host, name }: Reference): string => `oci://${host}/${name}`;

/** A tag cannot hold a "+", so Helm writes "_". */
export const tagOf = (version: string): string => version.replaceAll('+', '_');
export const versionOf = (tag: string): string => tag.replaceAll('_', '+');
