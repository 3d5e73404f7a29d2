// The flags with which `davit plan` previews CloudFormation stacks instead of planning one resource.
import { type Command, Option } from 'commander';
import { filled, onlyOnce, repeated } from './flag-values.ts';
import type { PreviewFlags } from './flags.ts';

const ownFlags = ['app', 'template', 'stack', 'parameter'];
const outputFlags = ['format', 'detailedExitcode'];

/** Add these last: a preview takes none of the command's other flags, but those for output. */
export function withPreviewFlags(command: Command): Command {
  const others = command.options.map((option) => option.attributeName()).filter((name) => !outputFlags.includes(name));
  const source = (flags: string, help: string, rival: string) =>
    new Option(flags, help).argParser(onlyOnce).conflicts([...others, rival]);
  command.registeredArguments[0]?.argOptional();
  return command
    .usage('<name> [options]\n       davit plan --app <dir> [--stack <name>]')
    .addOption(source('--app <dir>', "preview the stacks of a CDK app's cloud assembly, such as cdk.out", 'template'))
    .addOption(source('--template <file>', 'preview a CloudFormation template; needs --stack', 'app'))
    .option('--stack <name>', "the stack to preview, by name or ID (default: all of the app's)", filled)
    .option('--parameter <name=value>', 'a value that the deployment will give the stack; may be repeated', repeated);
}

/** The flags of a preview, or nothing if the command plans one resource. */
export function previewFlags(command: Command): PreviewFlags | undefined {
  const flags = command.optsWithGlobals<PreviewFlags>();
  const [name] = command.args;
  if (flags.app || flags.template) {
    return name === undefined ? flags : command.error(`unexpected "${name}": name the stack with --stack`);
  }
  const stray = ownFlags.find((flag) => flag in flags);
  if (stray) command.error(`--${stray} needs --app or --template`);
  return name === undefined ? command.error("missing required argument 'name'") : undefined;
}
