import { DavitError, hasCode } from '../../../model/errors.ts';
import { readDocuments } from '../../../model/input/documents.ts';
import { childOf, isObject, type Json } from '../../../model/json.ts';
import type { ChartFiles } from './archive.ts';

/** One served version of a kind that a CRD defines. */
export interface DefinedKind {
  group: string;
  version: string;
  kind: string;
  plural: string;
  namespaced: boolean;
}

export interface CrdFile {
  /** As Helm names it: `parent/charts/child/crds/file.yaml`. */
  path: string;
  text: string;
  /** The folder of the chart that must be enabled for the file to count. It is empty for the top chart. */
  chart: string;
  /** Parsed on first use, so that this can happen while helm starts. */
  readonly kinds: DefinedKind[];
}

const crdFile = /^((?:charts\/[^/_.][^/]*\/)*)(crds\/.*\.(?:yaml|yml|json))$/is;
const parentOf = (folder: string) => folder.replace(/charts\/[^/]+\/$/, '');
const at = (value: Json | undefined, ...path: string[]) => path.reduce(childOf, value);

/** A file that cannot be parsed gives nothing here. Helm reports a Chart.yaml, and Plan a CRD. */
function documentsIn(text: string, path: string): Json[] {
  try {
    return readDocuments(text, path).map(({ value }) => value);
  } catch {
    return [];
  }
}

/**
 * Adds the first file that cannot be parsed to the error of a failed render. Helm did not see that file's kinds, which
 * may be why it failed. Helm's own error stays, because the file may belong to a disabled subchart.
 */
export function withUnparsedCrd(error: DavitError, crds: CrdFile[]): DavitError {
  for (const { text, path } of error.code === 'InvalidRequest' ? crds : []) {
    try {
      readDocuments(text, path);
    } catch (problem) {
      if (!hasCode(problem, 'InvalidRequest')) throw problem;
      const cause = `The cause may be a file in crds/ that cannot be parsed: ${problem.message}`;
      return new DavitError(error.code, `${error.message}\n${cause}`);
    }
  }
  return error;
}

function kindsIn(document: Json): DefinedKind[] {
  const items = at(document, 'items');
  if (Array.isArray(items)) return items.flatMap(kindsIn);
  const spec = at(document, 'spec');
  if (at(document, 'kind') !== 'CustomResourceDefinition' || !isObject(spec)) return [];
  const served = Array.isArray(spec.versions) ? spec.versions.filter((version) => at(version, 'served')) : [];
  return served.map((version) => ({
    group: String(spec.group),
    version: String(at(version, 'name')),
    kind: String(at(spec, 'names', 'kind')),
    plural: String(at(spec, 'names', 'plural')),
    namespaced: spec.scope === 'Namespaced',
  }));
}

/** The files in `crds/` of the chart and of all its subcharts, a parent's first. */
export function crdFilesOf(files: ChartFiles): CrdFile[] {
  const textOf = (path: string) => new TextDecoder().decode(files.get(path));
  const declarations = new Map<string, Json | undefined>();
  function declared(folder: string, key: string): Json | undefined {
    const path = `${folder}Chart.yaml`;
    if (!declarations.has(path)) declarations.set(path, documentsIn(textOf(path), path)[0]);
    return at(declarations.get(path), key);
  }
  const fullName = (folder: string): string =>
    `${folder && `${fullName(parentOf(folder))}charts/`}${declared(folder, 'name')}/`;
  // Helm renders no template of a library chart, so only its parent can show that it is enabled.
  const renderedChart = (folder: string): string =>
    folder && declared(folder, 'type') === 'library' ? renderedChart(parentOf(folder)) : folder;

  const found = [...files.keys()].sort().flatMap((path) => {
    const [, folder = '', name] = crdFile.exec(path) ?? [];
    return name?.startsWith('crds/') ? [{ folder, name }] : [];
  });
  return found
    .sort((a, b) => Number(a.folder > b.folder) - Number(a.folder < b.folder))
    .map(({ folder, name }) => {
      const text = textOf(folder + name);
      let kinds: DefinedKind[] | undefined;
      return {
        path: fullName(folder) + name,
        text,
        chart: renderedChart(folder),
        get kinds() {
          kinds ??= documentsIn(text, name).flatMap(kindsIn);
          return kinds;
        },
      };
    });
}
