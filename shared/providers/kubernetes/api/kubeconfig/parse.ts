import { distance } from 'fastest-levenshtein';
import type * as z from 'zod';
import { clip, hasCode, someOf } from '../../../../model/errors.ts';
import { readDocuments } from '../../../../model/input/documents.ts';
import { pathText } from '../../../../model/input/read-input.ts';
import { positionOf } from '../../../../model/input/text-problem.ts';
import { isObject, type JsonObject } from '../../../../model/json.ts';
import { type Cluster, clusterSchema, contextSchema, fileSchema, type User, userSchema } from './schema.ts';

/** What one context of a kubeconfig says. Warnings and problems continue the sentence "The kubeconfig ...". */
export interface Context {
  cluster: Cluster;
  user: User;
  userName?: string;
  warnings: string[];
}

class Problem extends Error {}

/** Spaces that YAML takes for text: in the indentation, after a key or a dash, or at the end of a line. */
const strayRuns = /^[\p{Zs}\u200b\t-]*(?:"?[\w./-]+"?:[\p{Zs}\u200b]*)?|(?<![\p{Zs}\u200b])[\p{Zs}\u200b]+$/gmu;
const straySpace = /(?! )[\p{Zs}\u200b]/gu;

/** The chosen context, or else the current one. A problem quotes names and keys, never a value. */
export function parseKubeconfig(text: string, context?: string): Context | { problem: string } {
  const parsed = attempt(text, context);
  if (text.search(straySpace) < 0) return parsed;

  // An unusual space seldom breaks the YAML: it moves a key or joins a name. So the text is parsed again with plain
  // spaces, and the results are compared.
  const cleaned = text.replace(strayRuns, (run) => run.replace(straySpace, ' '));
  if (JSON.stringify(attempt(cleaned, context)) === JSON.stringify(parsed)) return parsed;
  const offset = text.split('').findIndex((character, at) => character !== cleaned[at]);
  const { line, column } = positionOf(text, offset);
  const code = `U+${text.charCodeAt(offset).toString(16).toUpperCase().padStart(4, '0')}`;
  const what = `${code === 'U+00A0' ? 'a no-break' : 'an unusual'} space (${code})`;
  return { problem: `has ${what} at line ${line}, column ${column}, as copied from a web page. Use plain spaces.` };
}

function attempt(text: string, context?: string): Context | { problem: string } {
  try {
    return select(documentOf(text), context);
  } catch (error) {
    if (error instanceof Problem) return { problem: error.message };
    if (!hasCode(error, 'InvalidRequest')) throw error;
    return { problem: `is not valid YAML${error.message.replace(/^:(\d+):(\d+)/, ' at line $1, column $2')}` };
  }
}

export function documentOf(text: string): JsonObject {
  const [first, ...others] = readDocuments(text, '');
  if (!first) throw new Problem('is empty. Export one with kubectl config view --raw.');
  if (others.length > 0) throw new Problem('holds several documents. Merge them with kubectl config view --flatten.');
  if (isObject(first.value)) return first.value;
  throw new Problem(
    "is not a mapping with clusters, users and contexts. Give the file's text, not its path or base64.",
  );
}

function select(document: JsonObject, chosen?: string): Context {
  const warnings: string[] = [];
  function read<Schema extends z.ZodObject>(schema: Schema, value: unknown, path: string): z.infer<Schema> {
    const { data, error } = schema.safeParse(value ?? {});
    if (error) {
      const problems = error.issues.map((issue) => `${pathText(path, issue.path)} ${issue.message}`);
      throw new Problem(`is not valid: ${someOf(problems, 5, '; ')}.`);
    }
    // kubectl ignores unknown keys, so a misspelt key is only a warning. It is worth one, because the setting has no
    // effect.
    for (const key of Object.keys(data).filter((key) => !Object.hasOwn(schema.shape, key))) {
      const meant = Object.keys(schema.shape).find((known) => known.length > 4 && distance(known, key) <= 2);
      if (meant)
        warnings.push(`has the unknown key ${pathText(path, [key])}, which is ignored. Did you mean ${meant}?`);
    }
    return data;
  }

  const file = read(fileSchema, document, '');
  function entry<Schema extends z.ZodObject>(schema: Schema, kind: Kind, name: string, namedBy: string) {
    const entries = file[`${kind}s`] ?? [];
    const index = entries.findIndex((each) => nameOf(each) === name);
    if (index >= 0) return read(schema, (entries[index] as JsonObject)[kind], `${kind}s[${index}].${kind}`);
    const quoted = JSON.stringify(clip(name, 200));
    throw new Problem(`has no ${kind} called ${quoted}${namedBy}. ${listing(kind, entries)}`);
  }

  const name = chosen ?? file['current-context'];
  if (!name) {
    const advice = "Set current-context, or the connection's context.";
    throw new Problem(`has no current context. ${listing('context', file.contexts ?? [])} ${advice}`);
  }
  const context = entry(contextSchema, 'context', name, chosen ? '' : ', which its current-context names');
  const namedBy = `, which the context ${JSON.stringify(name)} names`;
  const cluster = entry(clusterSchema, 'cluster', context.cluster, namedBy);
  const user = context.user ? entry(userSchema, 'user', context.user, namedBy) : {};
  checkTogether(cluster, user);
  return { cluster, user, userName: context.user, warnings };
}

type Kind = 'context' | 'cluster' | 'user';

export const nameOf = (entry: unknown): string | undefined =>
  isObject(entry) && entry.name != null && typeof entry.name !== 'object' ? String(entry.name) : undefined;

function listing(kind: Kind, entries: unknown[]): string {
  const names = entries.flatMap((entry) => nameOf(entry) ?? []).map((name) => clip(name, 200));
  return `Its ${kind}s are: ${someOf(names, 20) || 'none'}.`;
}

function checkTogether(cluster: Cluster, user: User): void {
  if (cluster.server.startsWith('http:') && !cluster['insecure-skip-tls-verify']) {
    throw new Problem('has an http server, which is not encrypted. Use https, or set insecure-skip-tls-verify: true.');
  }
  const extra = (['as-uid', 'as-groups', 'as-user-extra'] as const).find((key) => Object.keys(user[key] ?? {}).length);
  if (extra && !user.as) throw new Problem(`has ${extra} without as. Add as, with the user to impersonate.`);
  const has = (key: string) => Boolean(user[key] ?? user[`${key}-data`]);
  if (has('client-certificate') && !has('client-key')) {
    throw new Problem('has a client certificate without its key. Add client-key or client-key-data.');
  }
}
