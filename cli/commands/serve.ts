import { once } from 'node:events';
import { resolve } from 'node:path';
import { dataFolder } from '../../shared/client/server.ts';
import { printable } from '../../shared/display/printable.ts';
import { DavitError } from '../../shared/model/errors.ts';
import { reportWarnings } from '../failure.ts';
import type { ServeFlags } from '../flags.ts';
import { type ApplyInput, readDeclaration } from '../input/declaration.ts';
import { renderFailure, renderOutcome, renderWarningsAndError } from '../render/outcome.ts';
import { optimiseOnlyHotCode } from '../serve/compiler.ts';
import { applyExample, exampleName, thingsToTry } from '../serve/example.ts';
import { kubeconfigWarnings } from '../serve/kubeconfigs.ts';
import { reloadOnChange } from '../serve/reload.ts';
import { sandboxFolders } from '../serve/sandbox-folders.ts';
import { type Services, withServices } from '../serve/services.ts';
import { settingsFrom } from '../serve/settings.ts';
import { stopSignal } from '../serve/stop-signal.ts';
import { paletteFor, print, printJson, tell } from '../terminal/output.ts';
import { startOwnConsole } from './console.ts';

export async function serve(flags: ServeFlags): Promise<void> {
  optimiseOnlyHotCode();
  const signal = stopSignal();
  const stopAsked = once(signal, 'abort').then(() => undefined);
  const dataDir = resolve(dataFolder(flags));
  const settings = await settingsFrom(flags);
  const folders = sandboxFolders(flags);
  // The sandbox has yet to write its kubeconfigs.
  const configured = Object.entries(settings.connections).filter(([name]) => !folders.has(name));
  reportWarnings(await kubeconfigWarnings(Object.fromEntries(configured)));
  const connection = flags.clusters?.[0];
  const example = flags.example && (await readDeclaration(exampleName, { filename: [flags.example], connection }));
  let ready = false;

  async function withConsole(services: Services): Promise<void> {
    const { signInUrl, close } = await startOwnConsole(services.stack, flags);
    ready = true;
    await keepServing(services, signInUrl).finally(close);
  }

  async function keepServing(services: Services, signInUrl: string): Promise<void> {
    const { stack, sandbox } = services;
    const kubeconfigs = [...(sandbox?.byName ?? [])].map(([name, { kubeconfig }]) => [name, kubeconfig] as const);
    const lines = [
      `Davit is serving at ${stack.url}. Ctrl-C stops it.`,
      `  Console:     ${signInUrl}`,
      `  Data:        ${dataDir}`,
      `  Connections: ${Object.keys(services.connections).sort().join(', ')}`,
      ...kubeconfigs.map(([, file]) => `  Sandbox:     ${file} (a real control plane; pods are simulated)`),
    ];
    const summary = { url: stack.url, console: signInUrl, data: dataDir, kubeconfig: kubeconfigs[0]?.[1] ?? null };
    if (flags.json) printJson(flags.clusters ? { ...summary, kubeconfigs: Object.fromEntries(kubeconfigs) } : summary);
    else print(lines.map(printable));

    const ending = new AbortController();
    const ended = Promise.race([stopAsked, ...(sandbox ? [sandbox.stopped] : [])]).finally(() => ending.abort());
    if (flags.config) ending.signal.addEventListener('abort', reloadOnChange(flags.config, flags, services));
    if (example) await showExample(example, services, flags, ending.signal);
    const death = await ended;
    if (death) throw death;
    tell(['Stopping...']);
  }

  try {
    await withServices({ ...settings, dataDir, port: flags.port, sandboxFolders: folders, signal }, withConsole);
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
