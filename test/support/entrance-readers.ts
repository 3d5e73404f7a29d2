// A program: reads standard input as one entrance's function does, up to the point of storing it, and prints the verdict.
import { buffer } from 'node:stream/consumers';
import { readCommand } from '../../functions/bus/command.ts';
import { readBody } from '../../functions/http/body.ts';
import { readDeclaration } from '../../shared/custom-resource/properties.ts';
import { typeNamed } from '../../shared/engine/catalog.ts';
import { declarationSchema } from '../../shared/model/command.ts';
import { DavitError } from '../../shared/model/errors.ts';
import { readInput } from '../../shared/model/input/read-input.ts';
import { resourceTypes } from '../../shared/resource-types.ts';

const bodyOfStack = async (properties, asset?: Buffer) =>
  (await readDeclaration(properties, async () => asset)).command.body;

const entrances = {
  api: (bytes) => readBody({ body: bytes.toString('base64'), isBase64Encoded: true, headers: {} }),
  event: (bytes) => readCommand(JSON.parse(bytes)).command.body,
  stack: (bytes) => bodyOfStack(JSON.parse(bytes)),
  asset: (bytes) => bodyOfStack({ ManifestS3Uri: 's3://assets/key', Substitutions: { A: 'a' } }, bytes),
};

try {
  const { type, properties } = readInput(
    declarationSchema,
    await entrances[process.argv[2]](await buffer(process.stdin)),
  );
  readInput(typeNamed({ types: resourceTypes }, type).schema, properties, 'properties');
  console.log('accepted');
} catch (error) {
  if (!(error instanceof DavitError)) throw error;
  console.log(error.message);
}
