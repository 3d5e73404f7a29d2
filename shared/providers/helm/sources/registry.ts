import * as z from 'zod';
import { DavitError } from '../../../model/errors.ts';
import { parseObject } from '../../../model/json.ts';
import { maxArchiveBytes } from '../limits.ts';
import { checkDigest, digestPattern } from './answers.ts';
import { parseVersion } from './constraint.ts';
import type { FetchContext, FoundChart } from './context.ts';
import { linkedUrl, overLimit } from './download.ts';
import { type Reference, referenceText, tagOf, versionOf } from './reference.ts';
import { RegistryClient } from './registry-client.ts';
import { constraintOf, pickVersion } from './versions.ts';

const descriptorSchema = z.object({ mediaType: z.string(), digest: z.string().regex(digestPattern), size: z.number() });
const manifestSchema = z.object({ config: descriptorSchema, layers: z.array(descriptorSchema) });
type Descriptor = z.infer<typeof descriptorSchema>;

const manifestType = 'application/vnd.oci.image.manifest.v1+json';
/** Helm before 3.7 pushed the second type. */
const archiveTypes = ['application/vnd.cncf.helm.chart.content.v1.tar+gzip', 'application/tar+gzip'];
const maxJsonBytes = 4 * 2 ** 20;
const maxTags = 100_000;
const maxTagPages = 200;

export async function fromRegistry(
  reference: Reference,
  wanted: string | undefined,
  context: FetchContext,
): Promise<FoundChart> {
  const registry = new RegistryClient(reference, context);
  const chart = `The chart ${referenceText(reference)}`;
  const { config, layers } = await findManifest(registry, chart, reference, wanted);
  const layer = layers.find(({ mediaType }) => archiveTypes.includes(mediaType));
  if (!layer) throw notAChart(chart);

  const metadata = await blobOf(registry, `${chart}'s metadata`, config, maxJsonBytes);
  const stated = parseObject(metadata.toString())?.version;
  const version = typeof stated === 'string' && parseVersion(stated) ? stated : undefined;
  const parsed = version && parseVersion(version);
  if ((reference.digest ?? reference.tag) && wanted && parsed && !constraintOf(wanted).accepts(parsed)) {
    const cause = `${chart} is pinned to version ${version} by its reference, but version asks for ${wanted}.`;
    throw new DavitError('InvalidRequest', `${cause} Give only one of them.`);
  }
  return { archive: await blobOf(registry, chart, layer, maxArchiveBytes), version };
}

async function findManifest(registry: RegistryClient, chart: string, { digest, tag }: Reference, wanted?: string) {
  if (digest) return (await manifestOf(registry, chart, digest)) ?? missing(`${chart} has no manifest ${digest}.`);
  // An exact version needs no list of tags, which a login may have no right to read.
  const exact = tag ?? (wanted && /^v?\d+\.\d+\.\d+([-+][\w.+-]+)?$/.test(wanted) ? wanted : undefined);
  const found = exact && (await manifestOf(registry, chart, tagOf(exact)));
  if (found) return found;
  if (tag && !parseVersion(versionOf(tag))) return missing(`${chart} has no tag ${tag}.`);
  const version = pickVersion(chart, await versionsOf(registry, chart), tag ? versionOf(tag) : wanted);
  return (await manifestOf(registry, chart, tagOf(version))) ?? missing(`${chart} lists ${version}, but lacks it.`);
}

async function manifestOf(registry: RegistryClient, chart: string, tagOrDigest: string) {
  const what = `${chart}'s manifest`;
  const answer = await registry.get(`manifests/${tagOrDigest}`, { what, maxBytes: maxJsonBytes, accept: manifestType });
  if (!answer) return undefined;
  if (digestPattern.test(tagOrDigest)) checkDigest(what, answer.body, tagOrDigest);
  const stated = answer.headers['docker-content-digest'];
  if (stated) checkDigest(what, answer.body, String(stated));
  const manifest = manifestSchema.safeParse(parseObject(answer.body.toString())).data;
  if (!manifest) throw notAChart(chart);
  return manifest;
}

async function versionsOf(registry: RegistryClient, chart: string): Promise<string[]> {
  const versions: string[] = [];
  let next = 'tags/list?n=1000';
  for (let page = 0; page < maxTagPages && versions.length <= maxTags; page++) {
    const answer = await registry.get(next, { what: `${chart}'s list of tags`, maxBytes: maxJsonBytes });
    if (!answer) return missing(`${chart} was not found. Check its name.`);
    const tags = parseObject(answer.body.toString())?.tags;
    for (const tag of Array.isArray(tags) ? tags : []) versions.push(typeof tag === 'string' ? versionOf(tag) : '');
    const link = /<([^<>]+)>\s*;\s*rel="?next\b/.exec(String(answer.headers.link))?.[1];
    if (!link) return versions;
    next = linkedUrl(link, answer.url).href;
  }
  throw new DavitError('ServiceLimitExceeded', `${chart} has too many tags to search. Give an exact version.`);
}

async function blobOf(registry: RegistryClient, what: string, { digest, size }: Descriptor, maxBytes: number) {
  if (size > maxBytes) throw overLimit(what, maxBytes);
  const answer = await registry.get(`blobs/${digest}`, { what, maxBytes });
  if (!answer) return missing(`${what} is incomplete: the registry lacks the blob ${digest}.`);
  checkDigest(what, answer.body, digest);
  return answer.body;
}

function missing(message: string): never {
  throw new DavitError('InvalidRequest', message);
}

const notAChart = (chart: string) =>
  new DavitError('InvalidRequest', `${chart} is no Helm chart. It may be a container image of the same name.`);
