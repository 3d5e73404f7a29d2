import type { TypeDescription } from '../../shared/client/index.ts';
import { printable } from '../../shared/display/printable.ts';
import type { Palette } from '../terminal/output.ts';
import { renderSchemaTree, type Schema } from './schema-tree.ts';
import { renderTable } from './table.ts';

export function renderTypes(types: TypeDescription[], palette: Palette): string[] {
  const rows = types.map(({ name, provider, description }) => [name, provider, description]);
  return renderTable([['TYPE', 'PROVIDER', 'DESCRIPTION'], ...rows], (cell, row) => (row ? cell : palette.bold(cell)));
}

export function renderType(type: TypeDescription, options: Schema, palette: Palette): string[] {
  const timeouts = Object.entries(type.timeouts).map(
    ([action, seconds]) => `${action} ${seconds % 60 === 0 ? `${seconds / 60}m` : `${seconds}s`}`,
  );
  const facts = [
    type.description,
    `Provider: ${type.provider}`,
    ...(type.aliases.length > 0 ? [`Also called: ${type.aliases.join(', ')}`] : []),
    `Timeouts: ${timeouts.join(', ')}`,
  ];
  return [
    palette.bold(printable(type.name)),
    ...facts.map(printable),
    '',
    'properties',
    ...renderSchemaTree(type.schema, palette),
    '',
    'options',
    ...renderSchemaTree(options, palette),
  ];
}
