import { once } from 'node:events';
import { resolve } from 'node:path';
import { dataFolder } from '../../shared/client/server.ts';
import { DavitError } from '../../shared/model/errors.ts';
import { reportWarnings } from '../failure.ts';
import type { ServeFlags } from '../flags.ts';
import { type ApplyInput, readDeclaration } from '../input/declaration.ts';
import { renderFailure, renderOutcome, renderWarningsAndError } from '../render/outcome.ts';
import { applyExample, exampleName, thingsToTry } from '../serve/example.ts';
import { kubeconfigWarnings } from '../serve/kubeconfigs.ts';
import { type Services, stopSignal, withServices } from '../serve/services.ts';
import { settingsFrom } from '../serve/settings.ts';
import { paletteFor, print, printable, printJson, tell } from '../terminal/output.ts';

export async function serve(flags: ServeFlags): Promise<void> {
  const signal = stopSignal();
  const stopAsked = once(signal, 'abort').then(() => undefined);
  const dataDir = resolve(dataFolder(flags));
  const settings = await settingsFrom(flags);
  // The sandbox has yet to write its kubeconfig.
  const { kubernetes: _, ...configured } = settings.connections;
  reportWarnings(await kubeconfigWarnings(flags.sandbox ? configured : settings.connections));
  const example = flags.example && (await readDeclaration(exampleName, { filename: [flags.example] }));
  let ready = false;

  async function keepServing(services: Services): Promise<void> {
    ready = true;
    const { stack, sandbox } = services;
    const lines = [
      `Davit is serving at ${stack.url}. Ctrl-C stops it.`,
      `  Data:        ${dataDir}`,
      `  Connections: ${Object.keys(services.connections).sort().join(', ')}`,
      ...(sandbox ? [`  Sandbox:     ${sandbox.kubeconfig} (a real control plane; pods are simulated)`] : []),
    ];
    if (flags.json) printJson({ url: stack.url, data: dataDir, kubeconfig: sandbox?.kubeconfig ?? null });
    else print(lines.map(printable));

    const ending = new AbortController();
    const ended = Promise.race([stopAsked, ...(sandbox ? [sandbox.stopped] : [])]).finally(() => ending.abort());
    if (example) await showExample(example, services, flags, ending.signal);
    const death = await ended;
    if (death) throw death;
    tell(['Stopping...']);
  }

  try {
    await withServices({ ...settings, dataDir, port: flags.port, sandbox: flags.sandbox, signal }, keepServing);
  } catch (error) {
    // A start that the user interrupted throws whatever its current step throws. That is no failure to report.
    if (ready || !signal.aborted) throw error;
  }
}

/** An example that fails is reported, and serving goes on. */
async function showExample(input: ApplyInput, services: Services, flags: ServeFlags, signal: AbortSignal) {
  const { example = '', data, json } = flags;
  const [say, stream] = json ? [tell, process.stderr] : [print, process.stdout];
  say(['', printable(`Applying ${example} as "${exampleName}"...`)]);
  try {
    const operation = await applyExample(services, input, signal);
    say(renderOutcome(operation, paletteFor(stream)));
    tell(renderWarningsAndError(operation, paletteFor(process.stderr)));
  } catch (error) {
    if (signal.aborted) return;
    if (!(error instanceof DavitError)) throw error;
    tell(renderFailure(error, paletteFor(process.stderr)));
  }
  say(['', ...thingsToTry(example, data, services)]);
}
