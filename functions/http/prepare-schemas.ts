import { declarationSchema } from '../../shared/model/command.ts';
import { tryInput } from '../../shared/model/input/read-input.ts';
import { resourceTypes } from '../../shared/resource-types.ts';
import { readBody } from './body.ts';

const manifest = 'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: sample\n';

/** For the init phase: zod compiles a schema when it is first used, and the parsers run for the first time. */
export async function prepareSchemas(): Promise<void> {
  const sample = JSON.stringify({ properties: { manifest, namespace: 'default' }, options: { wait: false } });
  const body = readBody({ body: sample, isBase64Encoded: false, headers: {} });
  tryInput(declarationSchema, body);
  for (const { schema } of resourceTypes) tryInput(schema, body?.properties);
}
