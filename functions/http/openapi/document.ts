import * as z from 'zod';
import manifest from '../../../package.json' with { type: 'json' };
import { revisionNumberSchema } from '../../../shared/model/command.ts';
import { limits } from '../../../shared/model/limits.ts';
import { anyNamePattern, prefixPattern, type Route, routes } from '../../../shared/model/names.ts';
import type { DeclaredType } from '../../../shared/model/resource-type.ts';
import { asWritten } from '../catalogue.ts';
import type { Endpoint } from '../endpoint.ts';
import { idempotencyKeySchema } from '../starting-endpoint.ts';
import { componentSchemas, schemaUri } from './components.ts';

const pathParameters = {
  name: z.string().regex(anyNamePattern).describe("The resource's name."),
  id: z.string().describe("The operation's ID."),
  revision: revisionNumberSchema.describe("The revision's number."),
  prefix: z.string().regex(prefixPattern).describe('The start of the names.'),
};

const content = (name: string, ...mediaTypes: string[]) =>
  Object.fromEntries(mediaTypes.map((mediaType) => [mediaType, { schema: { $ref: schemaUri(name) } }]));

function parameters(place: 'path' | 'query' | 'header', shape: Record<string, z.ZodType>) {
  return Object.entries(shape).map(([name, field]) => {
    const { $schema, description, ...schema } = z.toJSONSchema(field, asWritten);
    return { name, in: place, description, required: !field.safeParse(undefined).success, schema };
  });
}

function requestBody(name: NonNullable<Endpoint['body']>) {
  const [wire, unpacked] = [limits.wireBytes, limits.unpackedBytes].map((bytes) => `${bytes / 2 ** 20} MiB`);
  return {
    description: `One document of at most ${wire}. Gzipped and sent as application/gzip, it may unpack to ${unpacked}.`,
    required: name === 'Import',
    content: { ...content(name, 'application/json', 'application/yaml'), 'application/gzip': {} },
  };
}

function responses({ answer, starts }: Endpoint) {
  const body = { content: answer && content(answer, 'application/json') };
  const problem = (description: string) => ({ description, content: content('Problem', 'application/problem+json') });
  const failed = problem('The request was refused, or failed.');
  if (!starts) return { 200: { description: 'Success.', ...body }, default: failed };
  const headers = { Location: { description: 'Where to follow the operation.', schema: { type: 'string' } } };
  return {
    202: { description: 'The operation has been accepted.', headers, ...body },
    409: problem('The resource is busy with the operation named, or conflicts with the request.'),
    default: failed,
  };
}

function describe(path: string, endpoint: Endpoint) {
  const { operationId, summary, query, body, starts } = endpoint;
  const inPath = Object.entries(pathParameters).filter(([name]) => path.includes(`{${name}}`));
  return {
    operationId,
    summary,
    parameters: [
      ...parameters('path', Object.fromEntries(inPath)),
      ...parameters('query', query.shape),
      ...parameters('header', starts ? { 'Idempotency-Key': idempotencyKeySchema } : {}),
    ],
    requestBody: body && requestBody(body),
    responses: responses(endpoint),
  };
}

const securitySchemes = {
  iam: {
    type: 'apiKey',
    in: 'header',
    name: 'Authorization',
    description: 'On AWS: Signature Version 4, for the service execute-api.',
    'x-amazon-apigateway-authtype': 'awsSigv4',
  },
  token: { type: 'http', scheme: 'bearer', description: 'With davit serve: the token in server.json.' },
};

export function openApiDocument(endpoints: Record<Route, Endpoint>, types: DeclaredType[]) {
  const paths: Record<string, Record<string, unknown>> = {};
  for (const route of routes) {
    const [method = '', path = ''] = route.split(' ');
    paths[path] = { ...paths[path], [method.toLowerCase()]: describe(path, endpoints[route]) };
  }
  return {
    openapi: '3.1.0',
    info: {
      title: 'Davit',
      version: manifest.version,
      description: 'Plan, apply, import and delete resources, as asynchronous operations.',
    },
    security: [{ iam: [] }, { token: [] }],
    paths,
    components: { schemas: componentSchemas(types), securitySchemes },
  };
}
