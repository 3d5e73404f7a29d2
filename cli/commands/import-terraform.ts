import pMap from 'p-map';
import { locateServer } from '../../shared/client/server.ts';
import { commandLine } from '../../shared/display/command-line.ts';
import type { ImportFlags } from '../flags.ts';
import { optionsFrom } from '../input/options.ts';
import { renderOutcomeLines, renderTakeover } from '../render/terraform.ts';
import { paletteFor, print, printJson, tell } from '../terminal/output.ts';
import { candidatesIn } from '../terraform/candidates.ts';
import { connectionsFor } from '../terraform/connections.ts';
import { readState } from '../terraform/state.ts';
import { takeOver } from '../terraform/take-over.ts';
import { makeOutFolder } from './import-out.ts';
import { clientFor } from './operate.ts';

export async function importState(file: string, flags: ImportFlags): Promise<void> {
  const { dryRun = false, out, prefix, json, message, ignoreSuspension } = flags;
  const { candidates, skipped } = candidatesIn(await readState(file), prefix, flags);
  const connectionOf = connectionsFor(flags.connection ?? [], candidates);
  const settings = {
    davit: clientFor(flags),
    connectionOf,
    options: await optionsFrom(flags),
    writing: { message, ignoreSuspension },
    dryRun,
    out,
  };
  // A missing server or a bad --out is reported here, once, and not for every resource.
  locateServer(flags);
  if (out) makeOutFolder(out);

  const palette = paletteFor(json ? process.stderr : process.stdout);
  const resources = await pMap(
    candidates,
    async (candidate) => {
      const outcome = await takeOver(candidate, settings);
      (json ? tell : print)(renderOutcomeLines(outcome, palette));
      return outcome;
    },
    { concurrency: 4 },
  );
  const taken = resources.filter(({ status }) => status !== 'failed');
  const takeover = {
    resources,
    skipped,
    commands: taken.map(({ address }) => commandLine(['terraform', 'state', 'rm', address])),
  };
  if (json) printJson(takeover);
  else print(renderTakeover(takeover, dryRun, palette));
  process.exitCode = resources.some(({ error }) => error) ? 1 : 0;
}
