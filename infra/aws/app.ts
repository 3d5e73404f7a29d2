// The app behind `cdk deploy`. Name the connections with `--context config=FILE`, in the format of `serve --config`.
import { readFileSync } from 'node:fs';
import { App } from 'aws-cdk-lib';
import { configSchema } from '../../shared/config.ts';
import { readDocuments } from '../../shared/model/input/documents.ts';
import { readInput } from '../../shared/model/input/read-input.ts';
import { decodeText } from '../../shared/model/input/text.ts';
import type { DavitProps } from './davit.ts';
import { davitStack } from './stack.ts';

function readConfig(file: string): DavitProps {
  const [config, another] = readDocuments(decodeText(readFileSync(file), file), file);
  if (!config || another) throw new Error(`${file}: must hold one document, with connections.`);
  return readInput(configSchema, config.value) as DavitProps;
}

const app = new App();
const file: string | undefined = app.node.tryGetContext('config');
davitStack(app, file === undefined ? {} : readConfig(file));
