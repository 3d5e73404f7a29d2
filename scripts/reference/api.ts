import { fieldsOf, type Schema } from '../../cli/render/schema-tree.ts';
import { endpoints } from '../../functions/http/endpoints/table.ts';
import { openApiDocument } from '../../functions/http/openapi/document.ts';
import { openedBy } from '../../infra/aws/callers.ts';
import { declaredTypes } from '../../shared/resource-types.ts';
import { factsOf, fieldTable } from './fields.ts';
import { code, codes, grouped, plain, sentence, table } from './markdown.ts';

interface Payload {
  content?: Record<string, { schema?: Schema }>;
}

interface Route {
  summary: string;
  parameters: { name: string; in: string; description?: string; required: boolean; schema: Schema }[];
  requestBody?: Payload;
  responses: Record<string, Payload>;
}

interface Document {
  paths: Record<string, Record<string, Route>>;
  components: { schemas: Record<string, Schema> };
}

/** Schemas that other pages describe. */
const elsewhere: Record<string, string> = {
  Declaration: '../resources.md',
  Options: 'options.md',
  ErrorCode: 'errors.md',
  OpenApi: '../http-api.md',
  ...Object.fromEntries(declaredTypes().map(({ name }) => [name, `types.md#${name}`])),
};

/** Each of these schemas is part of a larger one, whose table covers it. */
const summaries: Record<string, string> = {
  OperationSummary: 'Operation',
  ResourceSummary: 'Resource',
  RevisionSummary: 'Revision',
};

const link = (name: string) => `[${name}](${elsewhere[name] ?? `#${(summaries[name] ?? name).toLowerCase()}`})`;

/** The document with each reference turned into a type whose name is a link. */
function linkedDocument(): Document {
  return JSON.parse(JSON.stringify(openApiDocument(endpoints, declaredTypes())), (_key, value) =>
    value?.$ref ? { ...value, type: link(value.$ref.split('/').at(-1)) } : value,
  );
}

const typeOf = (payload?: Payload) => String(payload?.content?.['application/json']?.schema?.type ?? '');

const given = ({ parameters }: Route) => parameters.filter((parameter) => parameter.in !== 'path');

const grants = { plan: '`grantPlan`', apply: '`grantApply`', all: '`grantPlan` for every resource' };

function routeRow([request, route]: readonly [string, Route]): string[] {
  const [status, answer] = Object.entries(route.responses)[0] ?? [];
  const names = given(route).map(({ name }) => name);
  return [
    code(request),
    sentence(route.summary),
    codes(names),
    typeOf(route.requestBody),
    `${status} ${typeOf(answer)}`.trim(),
    grants[openedBy[request as keyof typeof openedBy]],
  ];
}

function parameterRows(routes: Route[]): string[][] {
  return grouped(routes.flatMap(given), ({ name, description }) => name + description).map(([parameter]) => {
    const { name, type, required, fallback } = factsOf({ ...parameter, path: [parameter.name] });
    return [name, parameter.in, type, required ? '**required**' : plain(fallback), plain(parameter.description)];
  });
}

function schemaSection(name: string, schemas: Record<string, Schema>): string[] {
  const fields = fieldsOf(schemas[name] ?? {}).filter(({ path }) => path.length === 1 || path[0] !== 'options');
  const optional = fields.filter(({ required }) => !required).map(({ path }) => path.join('.'));
  const summary = Object.keys(summaries).find((key) => summaries[key] === name);
  const extra = Object.keys(schemas[name]?.properties ?? {}).filter(
    (key) => !schemas[summary ?? name]?.properties?.[key],
  );
  return [
    `### ${name}`,
    fieldTable(
      'Field',
      fields.map((field) => ({ ...field, required: false })),
    ),
    [
      optional.length > 0 && `May be absent: ${codes(optional)}.`,
      summary && `${summary} is the same without ${codes(extra)}.`,
    ]
      .filter(Boolean)
      .join(' '),
  ];
}

export function apiPage(): string[] {
  const { paths, components } = linkedDocument();
  const routes = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, route]) => [`${method.toUpperCase()} ${path}`, route] as const),
  );
  const described = Object.keys(components.schemas).filter((name) => !elsewhere[name] && !summaries[name]);
  return [
    '# Routes and schemas',
    `[HTTP API](../http-api.md) covers authorisation, operations and limits. Any route can answer with a ${link('Problem')}.`,
    table(['Request', 'Does', 'Parameters', 'Body', 'Answer', 'Grant'], routes.map(routeRow)),
    '## Parameters',
    table(['Parameter', 'In', 'Type', 'Default', 'Description'], parameterRows(routes.map(([, route]) => route))),
    '## Schemas',
    ...described.flatMap((name) => schemaSection(name, components.schemas)),
  ];
}
