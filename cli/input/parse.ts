import { DavitError, hasCode, problemsError } from '../../shared/model/errors.ts';
import { type Document, readDocuments } from '../../shared/model/input/documents.ts';
import { decodeText } from '../../shared/model/input/text.ts';
import { isObject, type JsonObject } from '../../shared/model/json.ts';
import { readSource, type Source } from './sources.ts';

function documentsOf({ name, bytes, generated }: Source): Document[] {
  const documents = readDocuments(decodeText(bytes, name), name);
  if (documents.length > 0 || !generated) return documents;
  throw new DavitError(
    'InvalidRequest',
    `${name}: is empty. Check the command that made it; to remove everything, delete the resource.`,
  );
}

/** The documents of all sources, or the problems of all of them together. */
export function parseSources(sources: Source[]): Document[] {
  const problems: string[] = [];
  const documents = sources.flatMap((source) => {
    try {
      return documentsOf(source);
    } catch (error) {
      if (!hasCode(error, 'InvalidRequest')) throw error;
      problems.push(error.message);
      return [];
    }
  });
  if (problems.length > 0) throw problemsError(problems);
  return documents;
}

/** A file of settings: exactly one mapping. */
export async function readMapping(path: string, example: string): Promise<JsonObject> {
  const { name, bytes } = await readSource(path);
  const [first, ...others] = readDocuments(decodeText(bytes, name), name);
  if (isObject(first?.value) && others.length === 0) return first.value;
  throw new DavitError('InvalidRequest', `${name}: must hold one mapping, such as "${example}".`);
}
