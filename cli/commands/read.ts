import type { Resource, ResourceSummary } from '../../shared/model/resource.ts';
import { allPages, call } from '../client/api.ts';
import { resourcePath } from '../client/requests.ts';
import { locateServer } from '../client/server.ts';
import type { GlobalFlags } from '../flags.ts';
import { renderWarnings } from '../render/outcome.ts';
import { type HistoryItem, renderHistory, renderResource, renderResources } from '../render/resources.ts';
import { paletteFor } from '../terminal/palette.ts';
import { print, printJson, tell } from '../terminal/streams.ts';

export async function get(name: string, flags: GlobalFlags): Promise<void> {
  const resource = await call<Resource>(() => locateServer(flags), { method: 'GET', path: resourcePath(name) });
  if (flags.json) printJson(resource);
  else print(renderResource(resource, paletteFor(process.stdout)));
  tell(renderWarnings(resource.warnings, paletteFor(process.stderr)));
}

export async function list(flags: GlobalFlags): Promise<void> {
  const page = await allPages<ResourceSummary>(() => locateServer(flags), '/v1/resources');
  if (flags.json) printJson(page);
  else if (page.items.length === 0) tell(['No resources yet. Make one with "davit apply NAME -f FILE".']);
  else print(renderResources(page.items, paletteFor(process.stdout)));
}

export async function history(name: string, flags: GlobalFlags): Promise<void> {
  const page = await allPages<HistoryItem>(() => locateServer(flags), `${resourcePath(name)}/operations`);
  if (flags.json) printJson(page);
  else if (page.items.length === 0) tell([`${name} has no operations.`]);
  else print(renderHistory(page.items, paletteFor(process.stdout)));
}
