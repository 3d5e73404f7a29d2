import { declarationSchema } from '../../shared/model/command.ts';
import { tryInput } from '../../shared/model/input/read-input.ts';
import { resourceTypes } from '../../shared/resource-types.ts';
import { readBody } from './body.ts';

const field = (_: unknown, index: number) => `
  field${index}:
    description: |-
      Some text
    enum:
    - plain
    - "quoted"
    minimum: 1`;

/** Long enough for V8 to compile the YAML parser's loops, which halves the time of a large first manifest. */
const manifest = `apiVersion: v1\nkind: Sample\nmetadata:\n  name: sample\nspec:${Array.from({ length: 2000 }, field).join('')}`;

/** For the init phase: zod compiles a schema when it is first used, and the parsers run for the first time. */
export async function prepareSchemas(): Promise<void> {
  const sample = JSON.stringify({ properties: { manifest, namespace: 'default' }, options: { wait: false } });
  const body = readBody({ body: sample, isBase64Encoded: false, headers: {} });
  tryInput(declarationSchema, body);
  for (const { schema } of resourceTypes) tryInput(schema, body?.properties);
}
