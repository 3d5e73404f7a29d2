import * as z from 'zod';
import type { Command } from '../model/command.ts';
import { DavitError } from '../model/errors.ts';
import { groupTypeName } from '../model/group/schema.ts';
import { readDocuments } from '../model/input/documents.ts';
import { filledText } from '../model/input/filled-text.ts';
import { despiteProblems } from '../model/input/problems.ts';
import { readInput, tryInput } from '../model/input/read-input.ts';
import { decodeText } from '../model/input/text.ts';
import { isObject, type Json, type JsonObject } from '../model/json.ts';
import { forRemoval, optionsSchema } from '../model/options.ts';
import type { RequestedOutputs } from '../model/policy.ts';
import { type Download, s3Uri, withChart } from './assets.ts';
import { substitute } from './substitutions.ts';

const scalar = z.union([z.string(), z.number(), z.boolean()]).transform(String);
export const substitutionsSchema = z.record(z.string(), z.union([scalar, z.array(scalar)])).optional();

const outputSchema = z
  .strictObject({
    Id: z.string().max(1024).optional(),
    Path: z.string().max(512).startsWith('/', 'must be a JSON pointer such as /spec/clusterIP'),
  })
  .transform(({ Id, Path }) => ({ id: Id, path: Path }));

const propertiesSchema = z
  .strictObject({
    ServiceToken: z.unknown().optional(),
    ServiceTimeout: z.unknown().optional(),
    Type: z.string().optional(),
    Connection: z.string().optional(),
    Properties: z.unknown().optional(),
    Manifest: z.string('must be one string of YAML or JSON, as CloudFormation turns every number into text').optional(),
    ManifestS3Uri: s3Uri.optional(),
    ChartS3Uri: s3Uri.optional(),
    Namespace: z.string().optional(),
    Options: z.unknown().optional(),
    Substitutions: substitutionsSchema,
    Outputs: z
      .record(
        z.string().regex(/^[A-Za-z][\w.-]{0,63}$/, 'must be a letter and up to 63 more letters or digits'),
        outputSchema,
      )
      .refine((outputs) => Object.keys(outputs).length <= 100, 'can have 100 entries at most')
      .optional(),
  })
  .superRefine((given, context) => {
    const problem = (message: string, ...path: string[]) => context.addIssue({ code: 'custom', path, message });
    const sources = (['Properties', 'Manifest', 'ManifestS3Uri'] as const).filter((key) => given[key] !== undefined);
    if (given.ChartS3Uri !== undefined) {
      if ((given.Type ?? 'helm_release') !== 'helm_release') problem('is for the type helm_release', 'ChartS3Uri');
      const other = (['Manifest', 'ManifestS3Uri', 'Namespace'] as const).find((key) => given[key] !== undefined);
      if (other) problem('cannot be given with ChartS3Uri. Describe the release in Properties', other);
      return;
    }
    if (sources.length === 0) problem('is required with Type, unless there is Manifest or ManifestS3Uri', 'Properties');
    if (sources[1]) problem(`cannot be given with ${sources[0]}`, sources[1]);
    if (given.Properties === undefined) return;
    if (given.Type === undefined) problem('is required with Properties', 'Type');
    if (given.Namespace !== undefined) problem('is for Manifest and ManifestS3Uri', 'Namespace');
  }, despiteProblems);

/**
 * Reads a mapping, or a JSON string that holds one. CloudFormation turns numbers and booleans into text, so only the
 * string keeps their types.
 */
export function mappingIn(value: unknown, source: string): Json {
  if (typeof value !== 'string') return (value ?? {}) as Json;
  const [only, another] = readDocuments(value, source);
  if (isObject(only?.value) && !another) return only.value;
  throw new DavitError('InvalidRequest', `${source}: must be a mapping, or one string that holds one in JSON.`);
}

function filledProperties(properties: Json | undefined, fill: (value: Json) => Json): Json {
  if (!isObject(properties)) return properties ?? null;
  const { Manifest, manifest = Manifest, ...rest } = properties;
  if (typeof manifest !== 'string') return fill(properties);
  return { ...(fill(rest) as JsonObject), manifest: filledText(manifest, 'Manifest', fill) };
}

/** A member's manifest is text too, and so has to be parsed before it is filled. */
function filledGroup(properties: Json, fill: (value: Json) => Json): Json {
  if (!isObject(properties)) return properties;
  const { Resources, resources = Resources, ...rest } = properties;
  if (!isObject(resources)) return fill(properties);
  const members = Object.entries(resources).map(([key, member]) => {
    if (!isObject(member)) return [key, member];
    const { Properties, properties: own = Properties, ...others } = member;
    return [key, { ...(fill(others) as JsonObject), properties: filledProperties(own, fill) ?? undefined }];
  });
  return { ...(fill(rest) as JsonObject), resources: Object.fromEntries(members) };
}

export async function readDeclaration(
  resourceProperties: JsonObject,
  download: Download,
): Promise<{ command: Command; requestedOutputs?: RequestedOutputs }> {
  const given = readInput(propertiesSchema, resourceProperties);
  const { Substitutions: substitutions = {}, ManifestS3Uri: uri, ChartS3Uri: chartUri } = given;
  const manifest = uri === undefined ? given.Manifest : decodeText(await download(uri, 'ManifestS3Uri'), uri);
  const properties =
    manifest === undefined ? mappingIn(given.Properties, 'Properties') : { manifest, namespace: given.Namespace };
  const isGroup = given.Type === groupTypeName;
  const fill = (value: Json) => substitute(value, substitutions, isGroup);
  const filled = isGroup ? filledGroup(properties, fill) : filledProperties(properties, fill);
  const body = {
    type: given.Type ?? (chartUri ? 'helm_release' : 'kubernetes_manifest'),
    connection: given.Connection,
    properties: chartUri ? await withChart(filled, chartUri, download) : filled,
    options: substitute(mappingIn(given.Options, 'Options'), substitutions),
  };
  return { command: { kind: 'declare', action: 'apply', body, keepOptions: false }, requestedOutputs: given.Outputs };
}

/**
 * Reads the options of a Delete, and ignores them if they are invalid. CloudFormation also sends a Delete after a
 * refused Create, with the same bad properties.
 */
export function readRemoval({ Options, Substitutions }: JsonObject): Command {
  const removal = { kind: 'remove', action: 'delete', retain: false } as const;
  try {
    const options = substitute(mappingIn(Options, 'Options'), readInput(substitutionsSchema, Substitutions) ?? {});
    const read = tryInput(optionsSchema, options);
    return { ...removal, options: 'value' in read ? forRemoval(read.value) : {} };
  } catch {
    return { ...removal, options: {} };
  }
}
