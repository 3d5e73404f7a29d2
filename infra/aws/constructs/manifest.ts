import { createHash } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { FileSystem, Stage, Token } from 'aws-cdk-lib';
import { Asset } from 'aws-cdk-lib/aws-s3-assets';
import type { Construct } from 'constructs';
import * as z from 'zod';
import { readInput } from '../../../shared/model/input/read-input.ts';
import { limits } from '../../../shared/model/limits.ts';
import { dnsLabel } from '../../../shared/providers/kubernetes/manifest/identity-problems.ts';
import { flattenLists } from '../../../shared/providers/kubernetes/manifest/objects.ts';
import { checkObjects } from './check.ts';
import { fromPath, fromValue } from './manifest-sources.ts';
import { DavitResource, ownProps, type ResourceProps } from './resource.ts';
import { Substitutions, wireText } from './substitutions.ts';

/** YAML or JSON text, a Kubernetes object, or whatever gives objects from `toJson()`, such as a cdk8s chart. */
export type ManifestSource = string | object;

export interface ManifestProps extends ResourceProps {
  /** The objects. Give this or `path`. */
  readonly manifest?: ManifestSource | ManifestSource[];
  /** A YAML or JSON file, or a folder of them. */
  readonly path?: string;
  /** The namespace for namespaced objects that do not set one. */
  readonly namespace?: string;
}

/** A larger manifest becomes an asset: a template is limited to 1 MB, and an Update carries the properties twice. */
const inlineBytes = 8 * 1024;

const propsSchema = z
  .strictObject({
    manifest: z.unknown().optional(),
    path: z.string().min(1).optional(),
    namespace: z
      .string()
      .refine(
        (name) => Token.isUnresolved(name) || dnsLabel.test(name),
        'must be up to 63 lower-case letters, digits and "-", with no "-" at either end',
      )
      .optional(),
  })
  .refine(({ manifest, path }) => (manifest === undefined) !== (path === undefined), 'needs either manifest or path');

function upload(scope: Construct, text: string): string {
  // The file must stay: with --no-staging, the CDK command uploads it from here.
  const folder = join(Stage.of(scope)?.assetOutdir ?? FileSystem.tmpdir, 'davit-manifests');
  const path = join(folder, `${createHash('sha256').update(text).digest('hex')}.json`);
  mkdirSync(folder, { recursive: true });
  writeFileSync(path, text);
  return new Asset(scope, 'Asset', { path }).s3ObjectUrl;
}

const content = (props: ManifestProps) => (scope: Construct, substitutions: Substitutions) => {
  // The manifest is kept apart, because a cdk8s chart is a construct and refers to the whole app.
  const { manifest, ...rest } = ownProps(props);
  const { path, namespace } = readInput(
    propsSchema,
    { ...rest, manifest: manifest === undefined ? undefined : true },
    'props',
  );
  const documents = (path === undefined ? fromValue(manifest) : fromPath(path)).flatMap(({ value, place }) =>
    flattenLists({ value: substitutions.extract(value, place), place }),
  );
  checkObjects(documents, namespace, new Substitutions().extract(props.options ?? {}, 'options'));
  const text = wireText({ apiVersion: 'v1', kind: 'List', items: documents.map(({ value }) => value) });
  if (text.length > limits.unpackedBytes) {
    throw new Error(`The manifest is larger than ${limits.unpackedBytes / 2 ** 20} MiB. Split it into several.`);
  }
  const body = text.length > inlineBytes ? { ManifestS3Uri: upload(scope, text) } : { Manifest: text };
  return { ...body, Namespace: namespace };
};

/** Any Kubernetes objects. */
export class Manifest extends DavitResource {
  constructor(scope: Construct, id: string, props: ManifestProps) {
    super(scope, id, props, content(props));
  }
}
