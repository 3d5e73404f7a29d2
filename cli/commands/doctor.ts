// `davit doctor`: checks a deployment from the outside.
import pMap from 'p-map';
import type { DavitClient } from '../../shared/client/index.ts';
import { printableLines } from '../../shared/display/printable.ts';
import { count } from '../../shared/model/errors.ts';
import { checkName } from '../../shared/model/names.ts';
import { checkApi, checkFreeName, checkWriting } from '../doctor/access.ts';
import { type Check, failed, failureOf, passed } from '../doctor/check.ts';
import { checkApplyAndDelete, checkConnection } from '../doctor/connections.ts';
import type { DoctorFlags } from '../flags.ts';
import { type Palette, paletteFor, print, printJson } from '../terminal/output.ts';
import { clientFor } from './operate.ts';

async function connectionsToCheck(davit: DavitClient, { connection: named }: DoctorFlags) {
  const listing = davit.connections();
  const failure = await failureOf(listing);
  const providers = new Map(failure ? [] : (await listing).map(({ name, provider }) => [name, provider]));
  const wanted = (named ?? [...providers.keys()]).map((connection) => ({
    connection,
    provider: providers.get(connection),
  }));
  if (failure) {
    const cause =
      failure.code === 'AccessDenied' ? 'Only a grant for all names may list the connections.' : failure.message;
    const check = failed('connections', cause, 'Name each connection to check with -c.');
    return { wanted, check: named ? { ...check, status: 'warning' as const, advice: undefined } : check };
  }
  const check =
    providers.size > 0
      ? passed('connections', `The server has ${count(providers.size, 'connection')}.`)
      : failed('connections', 'The server has none.', 'Add one in the CDK app, or in the settings of "davit serve".');
  return { wanted, check };
}

/** Stops where a failure would only repeat itself in the checks that follow. */
async function* runChecks(davit: DavitClient, flags: DoctorFlags): AsyncGenerator<Check> {
  const { name = 'davit-doctor', namespace = 'default', write = false } = flags;
  checkName(name);
  for (const run of [() => checkApi(davit), () => checkFreeName(davit, name)]) {
    const check = await run();
    yield check;
    if (check.status === 'failed') return;
  }
  const writing = await checkWriting(davit, name, write);
  yield writing;
  const { wanted, check } = await connectionsToCheck(davit, flags);
  yield check;

  const subjects = wanted.map((one) => ({ ...one, name, namespace }));
  const results = await pMap(subjects, (subject) => checkConnection(davit, subject), { concurrency: 6 });
  for (const { provider: _provider, ...result } of results) yield result;
  if (!write || writing.status === 'failed') return;
  const subject = subjects[results.findIndex(({ provider }) => provider === 'kubernetes')];
  if (subject) yield* await checkApplyAndDelete(davit, subject);
  else
    yield failed(
      'apply',
      'No Kubernetes connection has passed, so nothing was written.',
      'Name one that works with -c.',
    );
}

function renderCheck({ name, status, message, advice }: Check, palette: Palette): string[] {
  const mark = { passed: palette.green('ok  '), warning: palette.yellow('note'), failed: palette.red('FAIL') }[status];
  const [first, ...rest] = printableLines(`${name}: ${message}`);
  return [`${mark}  ${first}`, ...[...rest, ...(advice ? printableLines(advice) : [])].map((line) => `      ${line}`)];
}

export async function doctor(flags: DoctorFlags): Promise<void> {
  const items: Check[] = [];
  for await (const check of runChecks(clientFor(flags), flags)) {
    items.push(check);
    if (!flags.json) print(renderCheck(check, paletteFor(process.stdout)));
  }
  const failures = items.filter(({ status }) => status === 'failed').length;
  const success = `No check failed.${flags.write ? '' : ' To try an apply and a delete too, pass --write.'}`;
  if (flags.json) printJson({ items });
  else print(['', failures > 0 ? `${count(failures, 'check')} failed.` : success]);
  process.exitCode = failures > 0 ? 1 : 0;
}
