import type { JsonObject } from '../../shared/model/json.ts';
import type { Options } from '../../shared/model/options.ts';
import type { OptionFlags } from '../flags.ts';
import { overlay } from './overlay.ts';

/** The options file with the flags laid over it; undefined if neither says anything. The server validates them. */
export async function optionsFrom(flags: OptionFlags): Promise<JsonObject | undefined> {
  const { wait, timeout, adopt, allowDataLoss, rollback, replace, pruneFirst, retarget } = flags;
  const flagged: Options = {
    wait: wait === false ? false : undefined,
    timeouts: timeout ? { create: timeout, update: timeout } : undefined,
    adopt,
    allowDataLoss,
    forceReplace: replace,
    pruneFirst,
    retarget,
    onFailure: rollback ? 'rollback' : undefined,
  };
  const filed = flags.options ? await (await import('./parse.ts')).readMapping(flags.options, 'protect: true') : {};
  const options = overlay(filed, flagged);
  return Object.keys(options).length > 0 ? options : undefined;
}
