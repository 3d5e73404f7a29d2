import { Token } from 'aws-cdk-lib';
import type { ZodType } from 'zod';
import { problemsError } from '../../../shared/model/errors.ts';
import { conform } from '../../../shared/model/input/conform.ts';
import type { Document } from '../../../shared/model/input/documents.ts';
import { problemsOf } from '../../../shared/model/input/problems.ts';
import { pathText, readInput, tryInput } from '../../../shared/model/input/read-input.ts';
import { describeIssue } from '../../../shared/model/input/wording.ts';
import { isObject, type Json, type JsonObject } from '../../../shared/model/json.ts';
import { optionsSchema } from '../../../shared/model/options.ts';
import { sensitivePaths, subjectOf } from '../../../shared/model/sensitive-fields/rules.ts';
import { anyField, manifestObjects } from '../../../shared/providers/kubernetes/manifest/objects.ts';
import { holdsPlaceholder } from './substitutions.ts';

/** Puts the construct's path before the message of whatever `work` throws. */
export function at<Result>({ node }: { node: { path: string } }, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    throw new Error(`${node.path}: ${(error as Error).message}`);
  }
}

function reachesPlaceholder(value: unknown, [step, ...rest]: PropertyKey[]): boolean {
  if (step === undefined || typeof value !== 'object' || value === null) return holdsPlaceholder(value);
  return holdsPlaceholder(String(step)) || reachesPlaceholder(Reflect.get(value, step), rest);
}

/** Throws the problems that no deploy-time value could fix. */
export function checkValue(schema: ZodType, value: Json, root = ''): void {
  if (!holdsPlaceholder(value)) return void readInput(schema, value, root);
  const conformed = conform(schema, value, []);
  const issues = schema.safeParse(conformed.value, { error: describeIssue }).error?.issues ?? [];
  // A custom rule may compare several fields, and does not say which.
  const certain = problemsOf(issues.filter(({ code }) => code !== 'custom')).filter(
    ({ path }) => !reachesPlaceholder(conformed.value, path),
  );
  const problems = [...conformed.problems, ...certain].map(
    ({ path, message }) => `${pathText(root, path)}: ${message}`,
  );
  if (problems.length > 0) throw problemsError(problems);
}

/** The fields that take secret references. A stack's options are all in its template, unless a token hides them. */
function referringFields(options: Json, namespace = '') {
  const read = tryInput(optionsSchema, options);
  if ('problems' in read || holdsPlaceholder(read.value.sensitive)) return anyField;
  const known = Token.isUnresolved(namespace) ? '' : namespace;
  return (object: JsonObject) => sensitivePaths(subjectOf(object, known), read.value.sensitive);
}

/** Checks Kubernetes objects. If one holds a deploy-time value, only its apiVersion, kind and name must be present. */
export function checkObjects(documents: Document[], namespace: string | undefined, options: Json): void {
  const settled = documents.filter(({ value }) => !holdsPlaceholder(value));
  if (settled.length > 0 || documents.length === 0)
    manifestObjects(settled, namespace, referringFields(options, namespace));
  const shapeless = documents.filter(
    ({ value }) =>
      !(isObject(value) && value.apiVersion && value.kind && isObject(value.metadata) && value.metadata.name),
  );
  if (shapeless.length > 0) {
    throw problemsError(shapeless.map(({ place }) => `${place}: needs apiVersion, kind and metadata.name.`));
  }
}
