// The commands that only read.
import { DavitError } from '../../shared/model/errors.ts';
import type { Resource } from '../../shared/model/resource.ts';
import type { GlobalFlags } from '../flags.ts';
import { renderWarnings } from '../render/outcome.ts';
import { renderHistory, renderResource, renderResources } from '../render/resources.ts';
import { renderType, renderTypes } from '../render/types.ts';
import { paletteFor, print, printJson, tell } from '../terminal/output.ts';
import { clientFor } from './operate.ts';

export async function get(name: string, flags: GlobalFlags): Promise<void> {
  const resource = await clientFor(flags).get(name);
  if (flags.json) printJson(resource);
  else print(renderResource(resource as Resource, paletteFor(process.stdout)));
  tell(renderWarnings(resource.warnings, paletteFor(process.stderr)));
}

export async function list(flags: GlobalFlags): Promise<void> {
  const items = await clientFor(flags).list();
  if (flags.json) printJson({ items, cursor: null });
  else if (items.length === 0) tell(['No resources yet. Make one with "davit apply NAME -f FILE".']);
  else print(renderResources(items, paletteFor(process.stdout)));
}

export async function history(name: string, flags: GlobalFlags): Promise<void> {
  const items = await clientFor(flags).history(name);
  if (flags.json) printJson({ items, cursor: null });
  else if (items.length === 0) tell([`${name} has no operations.`]);
  else print(renderHistory(items, paletteFor(process.stdout)));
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
