// Reads the manifests, kustomizations and charts that a group's members name.
import { statSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { DavitError } from '../../shared/model/errors.ts';
import type { Document } from '../../shared/model/input/documents.ts';
import { stringifyJson } from '../../shared/model/json.ts';
import { anyField, flattenLists, manifestObjects } from '../../shared/providers/kubernetes/manifest/objects.ts';
import { isUrl, pack } from './chart.ts';
import { holdsPlaceholder } from './group-paths.ts';
import { buildKustomization } from './kustomize.ts';
import { parseSources } from './parse.ts';
import { type Advice, readSources, unreadable } from './sources.ts';

const advice: Advice = {
  onKustomization: () => 'Name it with "kustomize" instead of "files".',
  onChart: () => 'Give the member the type helm_release, with this path as its chart.',
  onSubfolders: 'Subfolders are not read, so list each one.',
};

/** Many members and connections name the same path, and each build of a kustomization starts a process. */
function oncePerPath<Result>(read: (path: string) => Promise<Result>): (path: string) => Promise<Result> {
  const results = new Map<string, Promise<Result>>();
  return (path) => {
    const result = results.get(path) ?? read(path);
    results.set(path, result);
    return result;
  };
}

async function readKustomization(path: string): Promise<Document[]> {
  try {
    // kustomize takes a missing folder for the address of a repository, and its error is then about git.
    if (!isUrl(path)) statSync(path);
  } catch (error) {
    throw unreadable(path, error);
  }
  return parseSources([buildKustomization(path)]);
}

/** Readers for the paths of the group's file in `folder`. */
export function memberFilesIn(folder: string) {
  function locate(path: string): string {
    if (path === '') throw new DavitError('InvalidRequest', 'the path is empty.');
    const located = isAbsolute(path) || isUrl(path) ? path : join(folder, path);
    // In a file, "-" is a name like any other, and not standard input.
    return located === '-' ? './-' : located;
  }
  const files = oncePerPath(async (path) => parseSources(await readSources([path], false, advice)));
  const kustomize = oncePerPath(readKustomization);
  return {
    files: async (path: string) => files(locate(path)),
    kustomize: async (path: string) => kustomize(locate(path)),
    chart: oncePerPath(pack),
  };
}

/**
 * The documents as one List. Objects are checked here so that a problem has its file and line, except those with a
 * placeholder, which only the server can check once it has filled them in.
 */
export function manifestOf(documents: Document[]): string {
  const objects = documents.flatMap(flattenLists);
  const complete = objects.filter(({ value }) => !holdsPlaceholder(stringifyJson(value)));
  if (complete.length > 0 || objects.length === 0) manifestObjects(complete, undefined, anyField);
  return stringifyJson({ apiVersion: 'v1', kind: 'List', items: objects.map(({ value }) => value) });
}
