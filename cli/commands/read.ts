// The commands that only read.

import { isUneventful } from '../../shared/display/operations.ts';
import { printable } from '../../shared/display/printable.ts';
import { count, DavitError } from '../../shared/model/errors.ts';
import type { Resource } from '../../shared/model/resource.ts';
import type { GlobalFlags, HistoryFlags, ListFlags } from '../flags.ts';
import { renderHistory } from '../render/history.ts';
import { renderWarnings } from '../render/outcome.ts';
import { renderResource } from '../render/resource.ts';
import { renderConnections, renderResources } from '../render/resources.ts';
import { renderType, renderTypes } from '../render/types.ts';
import { paletteFor, print, printJson, tell } from '../terminal/output.ts';
import { clientFor } from './operate.ts';

export async function get(name: string, flags: GlobalFlags): Promise<void> {
  const resource = await clientFor(flags).get(name);
  if (flags.json) printJson(resource);
  else print(renderResource(resource as Resource, paletteFor(process.stdout)));
  tell(renderWarnings(resource.warnings, paletteFor(process.stderr)));
}

export async function list(flags: ListFlags): Promise<void> {
  const { health, drifted, prefix, connection } = flags;
  const items = await clientFor(flags).list({ health, drifted, prefix, connection });
  if (flags.json) return void printJson({ items, cursor: null });
  const filtered = health || drifted || prefix || connection;
  if (items.length === 0) {
    return tell([
      filtered ? 'No resource matches the filters.' : 'No resources yet. Make one with "davit apply NAME -f FILE".',
    ]);
  }
  // A group's row stands for its members, which would bury the other resources. A filter is a search, so it shows them.
  const names = new Set(items.map(({ name }) => name));
  const hidden = new Set(filtered ? [] : items.filter(({ group }) => group && names.has(group)));
  print(
    renderResources(
      items.filter((item) => !hidden.has(item)),
      paletteFor(process.stdout),
    ),
  );
  const [first] = hidden;
  if (first)
    tell([printable(`Not shown: ${count(hidden.size, 'group member')}. To list some, use --prefix ${first.group}:`)]);
}

export async function history(name: string, flags: HistoryFlags): Promise<void> {
  const items = await clientFor(flags).history(name);
  if (flags.json) return void printJson({ items, cursor: null });
  if (items.length === 0) return tell([`${name} has no operations.`]);
  const shown = flags.all ? items : items.filter((item) => !isUneventful(item));
  if (shown.length > 0) print(renderHistory(shown, paletteFor(process.stdout)));
  const hidden = items.length - shown.length;
  if (hidden > 0)
    tell([`Not shown: ${count(hidden, 'scheduled check')} that found no drift. Use --all to see every check.`]);
}

export async function connections(flags: GlobalFlags): Promise<void> {
  const items = await clientFor(flags).connections();
  if (flags.json) printJson({ items, cursor: null });
  else if (items.length === 0) tell(['The server has no connections.']);
  else print(renderConnections(items, paletteFor(process.stdout)));
}

export async function types(name: string | undefined, flags: GlobalFlags): Promise<void> {
  const all = await clientFor(flags).types();
  const palette = paletteFor(process.stdout);
  const type = all.items.find((item) => name !== undefined && [item.name, ...item.aliases].includes(name));
  if (name !== undefined && !type) {
    const known = all.items.map((item) => item.name).join(', ');
    throw new DavitError('NotFound', `There is no type ${JSON.stringify(name)}. The types are: ${known}.`);
  }
  if (flags.json) printJson(type ?? all);
  else print(type ? renderType(type, all.options, palette) : renderTypes(all.items, palette));
}
