import { isDeepStrictEqual } from 'node:util';
import { fieldsOf, type Schema } from '../../cli/render/schema-tree.ts';
import { configSchema } from '../../shared/config.ts';
import { credentialSchema } from '../../shared/model/connection.ts';
import { optionsSchema } from '../../shared/model/options.ts';
import { resourceTypes } from '../../shared/resource-types.ts';
import { fieldTable, jsonSchemaOf } from './fields.ts';

export const optionsPage = () => [
  '# Options',
  'The `options` of a [resource](../resources.md) of any type.',
  fieldTable('Option', fieldsOf(jsonSchemaOf(optionsSchema))),
];

const sources = jsonSchemaOf(credentialSchema).anyOf;

/** The page explains a credential's three forms once, so each place that takes one only names it. */
function withCredentialsNamed(schema: Schema): Schema {
  const named = (_key: string, value: Schema) =>
    isDeepStrictEqual(value?.anyOf, sources) ? { type: 'credential', description: value.description } : value;
  return JSON.parse(JSON.stringify(schema), named);
}

export const settingsPage = () => [
  '# Settings',
  'The file that [`davit serve --config`](../connections.md) reads. The [`Davit` construct](../aws.md#deploying) takes the same settings as props.',
  fieldTable(
    'Setting',
    fieldsOf(jsonSchemaOf(configSchema)).filter(({ path }) => path.length === 1),
  ),
  'A **credential** says where a value is kept. With `davit serve` it is `{ file: PATH }`, relative to the settings file, or `{ env: VARIABLE }`. On AWS it is `{ secret: NAME_OR_ARN }`, in Secrets Manager. An entry of `secrets` is a credential that may also have `allow`, as a connection does.',
  ...[...new Set(resourceTypes.map(({ provider }) => provider))].flatMap(({ name, schema }) => [
    `## A ${name} connection`,
    fieldTable('Setting', fieldsOf(withCredentialsNamed(jsonSchemaOf(schema)))),
  ]),
];
