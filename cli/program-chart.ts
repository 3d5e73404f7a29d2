// The flags for Helm charts.
import { type Command, CommanderError, Option } from 'commander';
import { filled, onlyOnce, repeated } from './flag-values.ts';
import type { InputFlags } from './flags.ts';

const releaseOptions = () => [
  new Option('--repo <url>', 'the repository that has the chart').argParser(filled),
  new Option('--chart-version <version>', 'a version or a range (default: the newest stable one)').argParser(filled),
  new Option('--values <file>', 'a YAML file of values, or - for standard input; may be repeated').argParser(repeated),
  new Option('--set <key=value>', 'set values, as in Helm; may be repeated').argParser(repeated),
  new Option('--set-string <key=value>', 'as --set, but always strings').argParser(repeated),
  new Option('--set-sensitive <key=value>', 'set one string, and mask it wherever it is shown').argParser(repeated),
  new Option('--release <name>', "the release's name (default: the resource's)").argParser(filled),
  new Option('--create-namespace', "create the release's namespace if it is missing"),
  new Option('--skip-crds', "leave out the chart's crds/ folder"),
];

/** Commander's names for the flags that declare or render a chart. */
export const chartFlags = ['chart', 'rerender', ...releaseOptions().map((option) => option.attributeName())];

function checkChartFlags(command: Command): void {
  const flags = command.opts<InputFlags & Record<string, unknown>>();
  if (flags.chart) {
    if (flags.filename) command.error('-f names manifests, and cannot be used with --chart. For values, use --values.');
    return;
  }
  const needless = releaseOptions().find((option) => flags[option.attributeName()] !== undefined);
  if (needless)
    command.error(`${needless.long} needs --chart, with all of the release's flags: none is kept from before`);
}

export function withChartFlags(command: Command): Command {
  const chart = new Option('--chart <path>', 'a Helm chart: a folder, a .tgz, an oci:// URL, or a name in --repo');
  command.addOption(chart.argParser(onlyOnce).conflicts(['kustomize', 'recursive']));
  for (const option of releaseOptions()) command.addOption(option);
  return command
    .option('--rerender', 'fetch and render the chart again even though nothing has changed')
    .hook('preAction', () => checkChartFlags(command));
}

/** Helm's --version picks the chart's version. Davit's would print its own and succeed, with nothing applied. */
export function checkVersionFlag(args: string[]): void {
  const has = (flag: string) => args.some((arg) => arg.split('=')[0] === flag);
  if (!has('--chart') || !has('--version')) return;
  throw new CommanderError(1, 'davit.version', "--version is Davit's own. For the chart's, use --chart-version.");
}
