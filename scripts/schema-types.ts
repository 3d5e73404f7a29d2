import { execFileSync } from 'node:child_process';
import { compile, type JSONSchema } from 'json-schema-to-typescript';
import * as z from 'zod';
import { asWritten } from '../functions/http/catalogue.ts';
import { configSchema } from '../shared/config.ts';
import { groupSchema } from '../shared/model/group/schema.ts';
import { optionsSchema } from '../shared/model/options.ts';
import { releaseSchema } from '../shared/providers/helm/schema.ts';
import { clusterRoleType } from '../shared/providers/kubernetes/cluster-role/type.ts';
import { csiDriverType } from '../shared/providers/kubernetes/csi-driver/type.ts';
import { manifestType } from '../shared/providers/kubernetes/manifest/type.ts';
import { nodeTemplateType } from '../shared/providers/rancher/node-template/type.ts';
import { poolType } from '../shared/providers/scaleway/pool/type.ts';

export const schemaTypesFile = 'shared/model/schema-types.ts';

const schemas: Record<string, z.ZodType> = {
  DavitSettings: configSchema,
  ResourceOptions: optionsSchema,
  ManifestProperties: manifestType.schema,
  ClusterRoleProperties: clusterRoleType.schema,
  CsiDriverProperties: csiDriverType.schema,
  NodeTemplateProperties: nodeTemplateType.schema,
  PoolProperties: poolType.schema,
  HelmReleaseProperties: releaseSchema,
  GroupProperties: groupSchema,
};

/** The types of the constructs and the client as plain interfaces, so that an app that imports them needs no zod. */
export async function schemaTypes(): Promise<string> {
  const parts = ['// Generated from the schemas by `npm run generate`. Do not edit.\n'];
  for (const [name, schema] of Object.entries(schemas)) {
    const json = z.toJSONSchema(schema, asWritten) as JSONSchema;
    parts.push(await compile(json, name, { bannerComment: '', format: false, ignoreMinAndMaxItems: true }));
  }
  const input = parts.join('\n').replace(/\/\*\*\n \* (.*)\n \*\//g, '/** $1 */');
  const biome = ['node_modules/@biomejs/biome/bin/biome', 'format', `--stdin-file-path=${schemaTypesFile}`];
  return execFileSync(process.execPath, biome, { input, encoding: 'utf8' });
}
