// `davit plan --app` and `davit plan --template`.
import { DavitError } from '../../shared/model/errors.ts';
import { reportWarnings } from '../failure.ts';
import type { PreviewFlags } from '../flags.ts';
import { chooseStacks, type StackSource, stackOfTemplate, stacksIn } from '../preview/assembly.ts';
import { type Item, objectPlans } from '../preview/item.ts';
import { preview } from '../preview/preview.ts';
import { readTemplate } from '../preview/template.ts';
import { hasFailed, mayChange, renderPreview, renderPreviewAsMarkdown } from '../render/preview.ts';
import { paletteFor, print, printJson, tell } from '../terminal/output.ts';
import { clientFor } from './operate.ts';

function stacksFrom({ app, template = '', stack }: PreviewFlags): StackSource[] {
  if (app) return chooseStacks(stacksIn(app), stack, app);
  if (!stack) throw new DavitError('InvalidRequest', "--template needs --stack, with the deployed stack's name.");
  // A bad file is reported before the server is asked anything.
  readTemplate(template);
  return [stackOfTemplate(template, stack)];
}

function parameterFrom(setting: string): [string, string] {
  const [, name, value] = /^([^=]+)=(.*)$/s.exec(setting) ?? [];
  if (name && value !== undefined) return [name, value];
  throw new DavitError('InvalidRequest', '--parameter: must look like NAME=VALUE.');
}

/** The members come along, as their stored plans know nothing of take-overs and stand-ins. */
function asJson(item: Item) {
  const { operation, path, fate, unchecked, members } = item;
  return { ...operation, path, fate, unchecked, members: members && objectPlans(item) };
}

export async function previewStacks(flags: PreviewFlags): Promise<void> {
  const stacks = stacksFrom(flags);
  const given = new Map(flags.parameter?.map(parameterFrom));
  if (process.stderr.isTTY) tell(['Planning...']);
  const result = await preview(clientFor(flags), stacks, given);
  const { items, warnings } = result;

  if (flags.json) printJson({ items: items.map(asJson) });
  else if (flags.format === 'markdown') print(renderPreviewAsMarkdown(result));
  else print(renderPreview(result, paletteFor(process.stdout)));
  reportWarnings(warnings);
  process.exitCode = items.some(hasFailed) ? 1 : flags.detailedExitcode && items.some(mayChange) ? 2 : 0;
}
