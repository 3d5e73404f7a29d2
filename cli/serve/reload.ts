import { unwatchFile, watchFile } from 'node:fs';
import { DavitClient } from '../../shared/client/index.ts';
import { printable } from '../../shared/display/printable.ts';
import type { Connections } from '../../shared/model/connection.ts';
import { count, someOf } from '../../shared/model/errors.ts';
import { reportWarnings } from '../failure.ts';
import type { ServeFlags } from '../flags.ts';
import { tell } from '../terminal/output.ts';
import { kubeconfigWarnings } from './kubeconfigs.ts';
import type { Services } from './services.ts';
import { settingsFrom } from './settings.ts';

/** Takes the settings anew whenever their file changes. Gives the way to stop that. */
export function reloadOnChange(
  file: string,
  flags: ServeFlags,
  { stack, connections, simulated }: Services,
): () => void {
  const davit = new DavitClient({ url: stack.url, token: stack.token });
  let current = connections;

  async function warnOfUsers(next: Connections): Promise<void> {
    for (const connection of Object.keys(current).filter((name) => !Object.hasOwn(next, name))) {
      const users = (await davit.list({ connection })).map(({ name }) => name);
      const cause = `The connection ${connection} is gone, and is still used by ${count(users.length, 'resource')}: ${someOf(users)}.`;
      if (users.length > 0) reportWarnings([`${cause} Put it back to change or delete them.`]);
    }
  }

  async function reload(): Promise<void> {
    const settings = await settingsFrom(flags);
    const next = { ...simulated, ...settings.connections };
    await warnOfUsers(next);
    reportWarnings(await kubeconfigWarnings(settings.connections));
    stack.changeSettings({ ...settings, connections: next });
    current = next;
    tell([printable(`Read ${file} again. Connections: ${Object.keys(next).sort().join(', ')}`)]);
  }

  let reloading = Promise.resolve();
  // Polling also sees a file that an editor or a mounted ConfigMap replaces.
  watchFile(file, { interval: 500, persistent: false }, () => {
    reloading = reloading
      .then(reload)
      .catch(({ message }: Error) => reportWarnings([`${message}\nThe earlier settings stay.`]));
  });
  return () => unwatchFile(file);
}
