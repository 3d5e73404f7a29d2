// `import --out`: writes what an import declared, as a file that `apply -f` takes.
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { StoredResource } from '../../shared/client/index.ts';
import { printable } from '../../shared/display/printable.ts';
import { DavitError, someOf } from '../../shared/model/errors.ts';
import type { JsonObject } from '../../shared/model/json.ts';
import { reportWarnings } from '../failure.ts';
import { tell } from '../terminal/output.ts';
import { withObjects, writeDeclaration } from '../terraform/declaration-file.ts';
import { releaseWarnings } from '../terraform/release-warnings.ts';
import { withReferences } from '../terraform/sensitive.ts';

/** Called before the import, so that a bad --out stops it. */
export function makeOutFolder(out: string): void {
  try {
    mkdirSync(out, { recursive: true });
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw new DavitError('InvalidRequest', `--out: ${out} cannot be made a folder (${code}).`);
  }
}

/** Each masked value becomes a secret reference, so that the mask can never be applied in place of the value. */
export function writeImported({ name, type, connection, options, ...stored }: StoredResource, out: string): void {
  const file = join(out, `${name}.yaml`);
  if (!stored.properties) {
    const cause = `${name} is imported, but its declaration is too large for one answer, so ${file} is not written.`;
    throw new DavitError('ServiceLimitExceeded', `${cause} Import fewer objects into each resource.`);
  }
  // The API shows only the digest of a chart's archive, which cannot be applied.
  const { archive: _digest, ...declared } = withObjects(stored.properties as unknown as JsonObject);
  const { properties, keys, unresolved } = withReferences(declared, new Set(), name);
  const set = Object.keys(options).length > 0 && { options: options as JsonObject };
  if (!writeDeclaration(file, { type, connection, properties, ...set })) {
    const cause = `${name} is imported, but ${file} holds something else, and is left as it is.`;
    throw new DavitError('AlreadyExists', `${cause} Run the import again with another --out.`);
  }

  tell([printable(`The declaration is in ${file}.`)]);
  const masked = `${file} has references in place of masked values`;
  reportWarnings([
    ...(type === 'helm_release' ? releaseWarnings(properties, file) : []),
    ...(keys.length > 0
      ? [`${masked}. Put the values back, or give the secret ${name} the keys ${someOf(keys)}.`]
      : []),
    ...(unresolved.length > 0 ? [`${masked}, where none is resolved. Put back ${someOf(unresolved)}.`] : []),
  ]);
}
