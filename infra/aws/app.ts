// The app behind `cdk deploy`. Name the connections with `--context config=FILE`, in the format of `serve --config`.
// `--context helm=true`, or `helm: true` in that file, adds the function that renders charts. That file may also
// have `deploymentName`, and after a restore `tableName` and `keyArn`.
import { readFileSync } from 'node:fs';
import { App } from 'aws-cdk-lib';
import * as z from 'zod';
import { configSchema } from '../../shared/config.ts';
import { readDocuments } from '../../shared/model/input/documents.ts';
import { readInput } from '../../shared/model/input/read-input.ts';
import { decodeText } from '../../shared/model/input/text.ts';
import { davitStack, type StackProps } from './stack.ts';

const text = z.string().optional();
const fileSchema = configSchema.extend({
  helm: z.boolean().optional(),
  deploymentName: text,
  tableName: text,
  keyArn: text,
});

function readConfig(file: string): StackProps {
  const [config, another] = readDocuments(decodeText(readFileSync(file), file), file);
  if (!config || another) throw new Error(`${file}: must hold one document, with connections.`);
  return readInput(fileSchema, config.value) as StackProps;
}

const app = new App();
const file: string | undefined = app.node.tryGetContext('config');
const helm: unknown = app.node.tryGetContext('helm');
if (helm !== undefined && !['true', 'false'].includes(String(helm)))
  throw new Error('--context helm: must be true or false.');
davitStack(app, {
  ...(file !== undefined && readConfig(file)),
  ...(helm !== undefined && { helm: String(helm) === 'true' }),
});
