// Helm follows a schema's references to any URL and any local file, so those that leave the schema are removed.
import { DavitError, someOf } from '../../../model/errors.ts';
import { isObject, type Json, parseJson, stringifyJson } from '../../../model/json.ts';
import { type ChartFiles, quoted } from './archive.ts';

/** Case is ignored, as some file systems ignore it. */
const schemaFile = /^(charts\/[^/]+\/)*values\.schema\.json$/iu;
/** The drafts that helm has built in. */
const knownDraft = /^https?:\/\/json-schema\.org\/(draft-0[467]\/|draft\/(2019-09|2020-12)\/)?schema#?$/;

function leaves(keyword: string, target: string): boolean {
  if (keyword === '$schema') return !knownDraft.test(target);
  return ['$ref', '$dynamicRef', '$recursiveRef'].includes(keyword) && !target.startsWith('#');
}

/** Looks at every object, even under `default` or `const`, because a reference can make a schema of any of them. */
function dropReferences(value: Json | undefined, dropped: Set<string>): void {
  if (Array.isArray(value)) for (const item of value) dropReferences(item, dropped);
  if (!isObject(value)) return;
  for (const [keyword, child] of Object.entries(value)) {
    if (typeof child === 'string' && leaves(keyword, child)) {
      dropped.add(quoted(child));
      delete value[keyword];
    } else {
      dropReferences(child, dropped);
    }
  }
}

/** Rewrites every `values.schema.json` in `files`, and gives the warnings. */
export function confineSchemas(files: ChartFiles): string[] {
  const warnings: string[] = [];
  for (const [path, content] of files) {
    if (!schemaFile.test(path) || content.length === 0) continue;
    const dropped = new Set<string>();
    try {
      const schema = parseJson(new TextDecoder().decode(content));
      dropReferences(schema, dropped);
      // The schema is always written anew, so that helm cannot read it differently, as with a key that is there twice.
      files.set(path, Buffer.from(stringifyJson(schema)));
    } catch (error) {
      const cause = error instanceof RangeError ? 'is nested too deeply' : `is not JSON: ${(error as Error).message}`;
      throw new DavitError('InvalidRequest', `The chart's ${quoted(path)} ${cause}.`);
    }
    if (dropped.size === 0) continue;
    const targets = someOf([...dropped], 3);
    warnings.push(`The chart's ${quoted(path)} refers to ${targets}. Davit follows no reference that leaves a schema.`);
  }
  return warnings;
}
