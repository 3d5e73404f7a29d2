import { type Field, fieldsOf } from '../../cli/render/schema-tree.ts';
import type { DeclaredType } from '../../shared/model/resource-type.ts';
import { drivers } from '../../shared/providers/rancher/drivers/table.ts';
import { declaredTypes } from '../../shared/resource-types.ts';
import { factsOf, fieldTable, jsonSchemaOf } from './fields.ts';
import { code, codes, grouped, plain, table } from './markdown.ts';

const driverOf = ({ path }: Field) => drivers.find(({ block }) => block === path[0]);

/** The drivers have hundreds of fields, so those that differ only in name and default share a row. */
function driverSection([block, ...fields]: [Field, ...Field[]]): string[] {
  const facts = fields.map((field) => factsOf({ ...field, path: field.path.slice(1) }));
  const rows = grouped(facts, ({ type, required, description }) => [type, required, description].join()).map(
    (group) => {
      const [{ type, required, description }] = group;
      const names = group.map(({ name, fallback }) => (fallback ? `${name} (${code(fallback)})` : name));
      return [names.join(', '), type, `${required ? '**Required.** ' : ''}${description}`.trim()];
    },
  );
  return [`### ${block.path[0]}`, table(['Fields (default)', 'Type', 'Description'], rows)];
}

function typeSection({ name, description, schema }: DeclaredType): string[] {
  const fields = fieldsOf(jsonSchemaOf(schema));
  const blocks = grouped(fields.filter(driverOf), ({ path }) => String(path[0]));
  return [
    `## ${name}`,
    plain(description),
    fieldTable(
      'Property',
      fields.filter((field) => !driverOf(field)),
    ),
    blocks.length > 0 ? 'It also takes exactly one of the following driver blocks.' : '',
    ...blocks.flatMap(driverSection),
  ];
}

function overviewRow({ name, aliases = [], provider, timeouts }: DeclaredType): string[] {
  const minutes = [timeouts.create, timeouts.update, timeouts.delete].map((seconds) => seconds / 60);
  return [`[${code(name)}](#${name})`, codes(aliases), code(provider.name), `${minutes.join(', ')} min`];
}

export const typesPage = () => [
  '# Types',
  'The `properties` of a [resource](../resources.md). A dot means nesting: `rules.verbs` is the field `verbs` in each item of `rules`. A required field inside an optional one is needed only if you give the outer field.',
  table(['Type', 'Also accepted', 'Provider', 'Timeouts: create, update, delete'], declaredTypes().map(overviewRow)),
  ...declaredTypes().flatMap(typeSection),
];
