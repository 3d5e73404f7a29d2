import type { Declaration, Reapplication } from '../../shared/client/index.ts';
import { DavitError } from '../../shared/model/errors.ts';
import { decodeText } from '../../shared/model/input/text.ts';
import { stringifyJson } from '../../shared/model/json.ts';
import { limits } from '../../shared/model/limits.ts';
import { largeManifestBytes, manifestObjects } from '../../shared/providers/kubernetes/manifest/objects.ts';
import type { InputFlags, OptionFlags } from '../flags.ts';
import { buildKustomization } from './kustomize.ts';
import { optionsFrom } from './options.ts';
import { parseSources } from './parse.ts';
import { findResource, withFlags } from './resource-document.ts';
import { readSources, type Source } from './sources.ts';

/** What to pass to the client's `plan` or `apply`. The server checks the declaration. */
export interface ApplyInput {
  declaration?: Declaration | Reapplication;
  keepOptions?: boolean;
  /** For a file that is sent unparsed: throws its problems with file and line, which the server does not know. */
  diagnose?(): unknown;
}

/** Reads what the flags name: manifests, one resource, or else only options for the stored resource. */
export async function readDeclaration(name: string, flags: InputFlags & OptionFlags): Promise<ApplyInput> {
  const { filename = [], kustomize, recursive, namespace, connection } = flags;
  const options = await optionsFrom(flags);

  if (filename.length === 0 && !kustomize) {
    const needless = (namespace && '-n') || (connection && '-c') || (recursive && '-R');
    if (!needless) return { declaration: options && { options } };
    throw new DavitError(
      'InvalidRequest',
      `${needless} needs -f or -k. Without them, ${name} is used as it is stored.`,
    );
  }

  const sources = kustomize ? [buildKustomization(kustomize)] : await readSources(filename, recursive);
  const ofManifest = (manifest: string): ApplyInput => ({
    keepOptions: true,
    declaration: { type: 'kubernetes_manifest', connection, properties: { manifest, namespace }, options },
  });

  // The command parses the files itself, so that a problem gets its file and line. The server also reads JSON fastest.
  function parsed(): ApplyInput {
    const documents = parseSources(sources);
    const resource = findResource(documents);
    if (resource) return { declaration: withFlags(resource, flags, options) as Reapplication };
    return ofManifest(stringifyJson({ apiVersion: 'v1', kind: 'List', items: manifestObjects(documents, namespace) }));
  }
  const bundle = bundleIn(sources);
  return bundle === undefined ? parsed() : { ...ofManifest(bundle), diagnose: parsed };
}

/** A single large file of manifests is sent unparsed: the server must parse it anyway, unless it is unchanged. */
function bundleIn([only, another]: Source[]): string | undefined {
  // JSON escapes make a text longer, so a file near the size limit is parsed here instead.
  const large = only && only.bytes.length > largeManifestBytes && only.bytes.length < limits.unpackedBytes / 4;
  const text = large && !another ? decodeText(only.bytes, only.name) : '';
  return /^apiVersion:/m.test(text) ? text : undefined;
}
