import { printable, printableLines } from '../../shared/display/printable.ts';
import { count, someOf } from '../../shared/model/errors.ts';
import type { Palette } from '../terminal/output.ts';
import type { Skipped } from '../terraform/candidates.ts';
import type { Outcome } from '../terraform/take-over.ts';

interface Takeover {
  resources: Outcome[];
  skipped: Skipped[];
  /** The commands that remove the imported objects from Terraform's state. */
  commands: string[];
}

export function renderOutcomeLines(
  { address, name, status, error, warnings, file, secretKeys }: Outcome,
  palette: Palette,
): string[] {
  const paint = error ? palette.red : palette.green;
  const secret = secretKeys?.length
    ? [`${file} refers to the secret ${name}, for the keys ${someOf(secretKeys)}.`]
    : [];
  const details = [...(error ? [`${error.code}: ${error.message}`] : []), ...warnings, ...secret];
  return [
    `${paint(status.padEnd(16))} ${printable(address === name || error ? address : `${address} as ${name}`)}`,
    ...details.flatMap(printableLines).map((line) => `${' '.repeat(17)}${line}`),
  ];
}

export function renderTakeover(
  { resources, skipped, commands }: Takeover,
  dryRun: boolean,
  palette: Palette,
): string[] {
  const failed = resources.filter(({ error }) => error).map(({ address }) => address);
  const taken = resources.filter(({ status }) => status !== 'failed').length;
  const advice = dryRun ? 'Nothing was imported. After the import,' : 'Now';
  return [
    ...skipped.map(
      ({ address, reason }) => `${palette.dim('skipped'.padEnd(16))} ${printable(`${address}: ${reason}`)}`,
    ),
    '',
    `${count(taken, 'resource')} ${dryRun ? 'to import' : 'imported'}, ${failed.length} failed, ${skipped.length} skipped.`,
    ...failed.map((address) => `  Failed: ${printable(address)}`),
    ...(commands.length > 0
      ? ['', `${advice} remove them from Terraform's configuration, and have it forget them:`, ...commands]
      : []),
  ];
}
