import { dirname } from 'node:path';
import type { Declaration, Reapplication } from '../../shared/client/index.ts';
import { DavitError, problemsError } from '../../shared/model/errors.ts';
import type { Document } from '../../shared/model/input/documents.ts';
import { decodeText } from '../../shared/model/input/text.ts';
import { type JsonObject, stringifyJson } from '../../shared/model/json.ts';
import { limits } from '../../shared/model/limits.ts';
import { strayReferences } from '../../shared/providers/kubernetes/manifest/content-problems.ts';
import {
  anyField,
  describe,
  flattenLists,
  type KubeObject,
  largeManifestBytes,
  manifestObjects,
} from '../../shared/providers/kubernetes/manifest/objects.ts';
import type { InputFlags, OptionFlags } from '../flags.ts';
import { isGroup } from '../render/resources.ts';
import { releaseFromFlags, withLocalChart } from './chart.ts';
import { buildKustomization } from './kustomize.ts';
import { optionsFrom, valueAt } from './options.ts';
import { parseSources } from './parse.ts';
import { findResource, type ResourceDocument, withFlags } from './resource-document.ts';
import { readSources, type Source } from './sources.ts';

/** What to pass to the client's `plan` or `apply`. The server checks the declaration. */
export interface ApplyInput {
  declaration?: Declaration | Reapplication;
  keepOptions?: boolean;
  /** Throws the server's refusal again with the file, and if it can the line, which the server does not know. */
  diagnose?(refusal: DavitError): unknown;
}

/** Reads what the flags name: a chart, manifests, one resource, or else only options for the stored resource. */
export async function readDeclaration(name: string, flags: InputFlags & OptionFlags): Promise<ApplyInput> {
  const { filename = [], kustomize, recursive, namespace, connection } = flags;
  const options = await optionsFrom(flags);

  if (flags.chart) {
    const properties = await releaseFromFlags(flags.chart, flags);
    return { keepOptions: true, declaration: { type: 'helm_release', connection, properties, options } };
  }
  if (filename.length === 0 && !kustomize) {
    const needless = (namespace && '-n') || (connection && '-c') || (recursive && '-R');
    if (!needless) return { declaration: options && { options } };
    throw new DavitError(
      'InvalidRequest',
      `${needless} needs -f or -k${recursive ? '' : ', or --chart'}. Without them, ${name} is used as it is stored.`,
    );
  }

  const sources = kustomize ? [buildKustomization(kustomize)] : await readSources(filename, recursive);
  const ofManifest = (manifest: string): ApplyInput => ({
    keepOptions: true,
    declaration: { type: 'kubernetes_manifest', connection, properties: { manifest, namespace }, options },
  });

  // The command parses the files itself, so that a problem gets its file and line. The server also reads JSON fastest.
  function parsed(): ResourceDocument | string {
    const documents = parseSources(sources);
    const list = () =>
      stringifyJson({ apiVersion: 'v1', kind: 'List', items: manifestObjects(documents, namespace, anyField) });
    return findResource(documents) ?? list();
  }
  function diagnose(refusal: DavitError): void {
    if (typeof parsed() === 'string') locateStrayReferences(parseSources(sources), refusal);
  }
  const bundle = bundleIn(sources);
  if (bundle !== undefined) return { ...ofManifest(bundle), diagnose };
  const found = parsed();
  if (typeof found === 'string') return { ...ofManifest(found), diagnose };
  const resource = withFlags(found, flags, options);
  const folder = folderOf(found, sources);
  if (isGroup(valueAt(resource, 'type'))) return readGroup(resource, found.place.replace(/:\d+$/, ''), folder);
  return { declaration: (await withLocalChart(resource, folder)) as Reapplication };
}

/** Only the server knows the stored option `sensitive`, so its refusal says which of the references are misplaced. */
function locateStrayReferences(documents: Document[], refusal: DavitError): void {
  const problems = documents.flatMap(flattenLists).flatMap(({ value, place }) =>
    strayReferences(value as KubeObject, [])
      .map((problem) => `${describe(value as KubeObject)}: ${problem}`)
      .filter((problem) => refusal.message.includes(problem))
      .map((problem) => `${place}: ${problem}`),
  );
  if (problems.length > 0) throw problemsError(problems);
}

async function readGroup(group: JsonObject, file: string, folder: string): Promise<ApplyInput> {
  const { withMemberFiles } = await import('./group.ts');
  function diagnose(error: unknown): never {
    const isAboutFile = error instanceof DavitError && /^(- )?properties\b/m.test(error.message);
    throw isAboutFile ? new DavitError(error.code, `${file}: ${error.message}`) : error;
  }
  return { declaration: (await withMemberFiles(group, folder).catch(diagnose)) as Reapplication, diagnose };
}

/** The folder from which a resource's paths start: its file's, or the current one if it came through a pipe. */
function folderOf({ place }: ResourceDocument, sources: Source[]): string {
  const file = sources.find(({ name, generated }) => !generated && place.startsWith(`${name}:`));
  return file ? dirname(file.name) : '.';
}

/** A single large file of manifests is sent unparsed: the server must parse it anyway, unless it is unchanged. */
function bundleIn([only, another]: Source[]): string | undefined {
  // JSON escapes make a text longer, so a file near the size limit is parsed here instead.
  const large = only && only.bytes.length > largeManifestBytes && only.bytes.length < limits.unpackedBytes / 4;
  const text = large && !another ? decodeText(only.bytes, only.name) : '';
  return /^apiVersion:/m.test(text) ? text : undefined;
}
