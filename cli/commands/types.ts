import { DavitError } from '../../shared/model/errors.ts';
import { call } from '../client/api.ts';
import { locateServer } from '../client/server.ts';
import type { GlobalFlags } from '../flags.ts';
import { type Catalogue, renderType, renderTypes } from '../render/types.ts';
import { paletteFor } from '../terminal/palette.ts';
import { print, printJson } from '../terminal/streams.ts';

export async function types(name: string | undefined, flags: GlobalFlags): Promise<void> {
  const catalogue = await call<Catalogue>(() => locateServer(flags), { method: 'GET', path: '/v1/types' });
  const palette = paletteFor(process.stdout);
  const type = catalogue.items.find((item) => name !== undefined && [item.name, ...item.aliases].includes(name));
  if (name !== undefined && !type) {
    const known = catalogue.items.map((item) => item.name).join(', ');
    throw new DavitError('NotFound', `There is no type ${JSON.stringify(name)}. The types are: ${known}.`);
  }
  if (flags.json) printJson(type ?? catalogue);
  else print(type ? renderType(type, catalogue.options, palette) : renderTypes(catalogue.items, palette));
}
