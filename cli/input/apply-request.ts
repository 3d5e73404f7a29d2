import { DavitError } from '../../shared/model/errors.ts';
import { decodeText } from '../../shared/model/input/text.ts';
import { stringifyJson } from '../../shared/model/json.ts';
import { limits } from '../../shared/model/limits.ts';
import { largeManifestBytes, manifestObjects } from '../../shared/providers/kubernetes/manifest/objects.ts';
import { type Request, resourcePath } from '../client/requests.ts';
import type { ForceFlag, InputFlags, OptionFlags } from '../flags.ts';
import { buildKustomization } from './kustomize.ts';
import { optionsFrom } from './options.ts';
import { parseSources } from './parse.ts';
import { findResource, withFlags } from './resource-document.ts';
import { readSources, type Source } from './sources.ts';

/** The request that applies what the flags name: manifests, one resource, or else the stored resource. */
export async function applyRequest(name: string, flags: InputFlags & OptionFlags & ForceFlag): Promise<Request> {
  const { filename = [], kustomize, recursive, namespace, connection, force } = flags;
  const request = { method: 'PUT', path: resourcePath(name), ...(force && { query: { force } }) } as const;
  const options = await optionsFrom(flags);

  if (filename.length === 0 && !kustomize) {
    const stray = (namespace && '-n') || (connection && '-c') || (recursive && '-R');
    if (!stray) return { ...request, body: options && { options } };
    throw new DavitError('InvalidRequest', `${stray} needs -f or -k. Without them, ${name} is used as it is stored.`);
  }

  const sources = kustomize ? [buildKustomization(kustomize)] : await readSources(filename, recursive);
  const ofManifest = (manifest: string): Request => ({
    ...request,
    query: { keepOptions: true, force },
    body: { type: 'kubernetes_manifest', connection, properties: { manifest, namespace }, options },
  });

  // Parsed here, where a problem can still be given its file and line. JSON is also the quickest for the server to read.
  function parsed(): Request {
    const documents = parseSources(sources);
    const resource = findResource(documents);
    if (resource) return { ...request, body: withFlags(resource, flags, options) };
    return ofManifest(stringifyJson({ apiVersion: 'v1', kind: 'List', items: manifestObjects(documents, namespace) }));
  }
  const bundle = bundleIn(sources);
  return bundle === undefined ? parsed() : { ...ofManifest(bundle), diagnose: parsed };
}

/** One large file of manifests is sent as it is. The server has to read it anyway, unless it has the same one already. */
function bundleIn([only, another]: Source[]): string | undefined {
  // With its escapes, a text near the limit could pass it.
  const large = only && only.bytes.length > largeManifestBytes && only.bytes.length < limits.unpackedBytes / 4;
  const text = large && !another ? decodeText(only.bytes, only.name) : '';
  return /^apiVersion:/m.test(text) ? text : undefined;
}
