// Secret references in the sensitive fields of objects other than Secrets.
import { problemsError } from '../../../model/errors.ts';
import { pointerOf } from '../../../model/json.ts';
import { masked } from '../../../model/operation.ts';
import { holdsReference, type Referring, type ResolveReferences } from '../../../model/secret-reference.ts';
import { withSensitive } from '../../../model/sensitive-fields/masking.ts';
import type { SensitivePath } from '../../../model/sensitive-fields/rules.ts';
import { isSecret, strayReferences } from './content-problems.ts';
import { describe, type KubeObject } from './objects.ts';

/** Throws if a reference is outside the sensitive fields, where a plan would show its value. */
export async function withReferencesResolved(
  objects: KubeObject[],
  pathsOf: (object: KubeObject) => SensitivePath[],
  resolve: ResolveReferences,
): Promise<KubeObject[]> {
  const [referring, problems] = [[] as Referring[], [] as string[]];
  for (const object of objects.filter((one) => !isSecret(one))) {
    const paths = pathsOf(object);
    problems.push(...strayReferences(object, paths).map((problem) => `${describe(object)}: ${problem}`));
    withSensitive(object, paths, (text, at) => {
      const place = `${describe(object)}, field ${pointerOf(at)}`;
      if (text === masked) problems.push(`${place}: is ${masked}, which is only a mask. Put the value in its place.`);
      if (typeof text === 'string' && holdsReference(text)) referring.push({ place, text });
      return text;
    });
  }
  if (problems.length > 0) throw problemsError(problems);
  if (referring.length === 0) return objects;

  const resolved = await resolve(referring);
  const values = new Map<unknown, string | undefined>(referring.map(({ text }, index) => [text, resolved[index]]));
  return objects.map((object) =>
    isSecret(object) ? object : (withSensitive(object, pathsOf(object), (one) => values.get(one) ?? one) as KubeObject),
  );
}
