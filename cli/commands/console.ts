import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { type ConsoleServer, startConsole } from '../../console/server/server.ts';
import { DavitClient } from '../../shared/client/index.ts';
import { locateServer } from '../../shared/client/server.ts';
import type { ConsoleFlags } from '../flags.ts';
import { stopSignal } from '../serve/stop-signal.ts';
import { print, printJson } from '../terminal/output.ts';
import { clientFor, dataFlag } from './operate.ts';

/** The built page, relative to dist/cli, where every chunk of the bundle is. */
const folder = fileURLToPath(new URL('../console', import.meta.url));

export async function serveConsole(flags: ConsoleFlags): Promise<void> {
  const stopAsked = once(stopSignal(), 'abort');
  // Without a server to reach, the terminal is the place to say so.
  locateServer(flags);
  const about = () => ({ server: locateServer(flags).url, flags: dataFlag(flags) });
  const { signInUrl, close } = await startConsole({ folder, port: flags.port, davit: clientFor(flags), about });
  if (flags.json) printJson({ url: signInUrl });
  else print(['The console is serving. Ctrl-C stops it. This address signs one browser in:', `  ${signInUrl}`]);
  // A machine without a browser is no failure: the address has been printed.
  if (flags.open) await (await import('open')).default(signInUrl).catch(() => {});
  await stopAsked;
  await close();
}

/** The console of `davit serve`, which is for that server whatever DAVIT_URL says. */
export function startOwnConsole(
  { url, token }: { url: string; token: string },
  flags: ConsoleFlags,
): Promise<ConsoleServer> {
  const about = () => ({ server: url, flags: dataFlag(flags) });
  // Whoever asks for any free port runs several servers, and none of them should take the console's usual port.
  return startConsole({
    folder,
    port: flags.port === 0 ? 0 : undefined,
    davit: new DavitClient({ url, token }),
    about,
  });
}
