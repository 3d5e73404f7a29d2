import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import * as z from 'zod';
import { type Settings, settingsVariable } from '../../../shared/model/connection.ts';
import { privateFolder } from '../data-folder.ts';
import type { Gateway } from '../gateway/gateway.ts';
import type { Iam } from '../iam.ts';
import { pathWithHelm } from '../sandbox/cache.ts';
import { ignored, type Template, unsupported } from '../template/template.ts';
import { environment } from './environment.ts';
import { LambdaFunction } from './function.ts';
import { invocationError } from './invocation.ts';
import { LogFile } from './log-file.ts';

export interface Functions {
  start(): Promise<void>;
  /** Takes and gives JSON, or throws an InvocationError. The caller has checked that it may invoke. */
  invoke(functionArn: string, payload: string): Promise<string>;
  /** The ARN for a function's name or ARN, if there is such a function. */
  find(name: string): string | undefined;
  deadLetterTarget(functionArn: string): string | undefined;
  changeSettings(settings: Settings): void;
  stop(): Promise<void>;
}

export interface FunctionsOptions extends Settings {
  dataDir: string;
  log(line: string): void;
  /** The built `lambda-worker.ts`. Default: `lambda-worker.js` beside the bundle that holds this code. */
  worker?: string;
}

const functionSchema = z.strictObject({
  Runtime: z.string().startsWith('nodejs'),
  Handler: z.string().regex(/^[\w-]+\.\w+$/),
  Role: z.string(),
  Timeout: z.int().default(3),
  MemorySize: z.int().default(128),
  Description: z.string().optional(),
  Environment: z.object({ Variables: z.record(z.string(), z.string()) }).optional(),
  DeadLetterConfig: z.object({ TargetArn: z.string() }).optional(),
  Architectures: ignored,
  Code: ignored,
  Layers: ignored,
  LoggingConfig: ignored,
  Tags: ignored,
});

const settingsText = ({ connections, secrets, driftCheckMinutes, chartRepositories }: Settings) =>
  JSON.stringify({ connections, secrets, driftCheckMinutes, chartRepositories });

export function loadFunctions(template: Template, iam: Iam, gateway: Gateway, options: FunctionsOptions): Functions {
  const logs = privateFolder(options.dataDir, 'logs');
  const worker = options.worker ? resolve(options.worker) : new URL('./lambda-worker.js', import.meta.url);
  const functions = new Map<string, LambdaFunction>();

  const declared = template.resources('AWS::Lambda::Function', functionSchema);
  for (const { id, ref, arn, properties, metadata } of declared) {
    const asset = metadata['aws:asset:path'];
    if (typeof asset !== 'string') throw unsupported(id, 'its metadata has no aws:asset:path');
    const code = resolve(template.assembly, asset);
    const [file, handler = ''] = properties.Handler.split('.');
    const shortName = /^Davit ([\w-]+)$/.exec(properties.Description ?? '')?.[1] ?? id;

    const variables = { ...properties.Environment?.Variables };
    if (settingsVariable in variables) variables[settingsVariable] = settingsText(options);
    const renders = shortName === 'render';
    // PATH stands in for the layer that holds helm.
    if (renders) variables.PATH = pathWithHelm(process.env);
    else if (properties.Layers) throw unsupported(id, 'it has Layers');
    const credentials = gateway.issue(iam.assume(properties.Role, 'lambda.amazonaws.com', ref));
    const placement = { name: ref, memorySize: properties.MemorySize, code, endpoint: gateway.endpoint, credentials };

    const instance = {
      worker,
      setup: { module: pathToFileURL(join(code, `${file}.mjs`)).href, handler, functionArn: arn },
      env: { ...environment(process.env, placement), ...variables },
      timeoutSeconds: properties.Timeout,
      output: new LogFile(join(logs, `${shortName}.log`)),
    };
    functions.set(arn, new LambdaFunction(shortName, instance, options.log));
  }

  const all = [...functions.values()];
  return {
    async start() {
      await Promise.all(all.map((each) => each.start()));
    },
    async invoke(arn, payload) {
      const found = functions.get(arn);
      if (!found) throw invocationError('Lambda.ResourceNotFoundException', `Function not found: ${arn}`);
      return found.invoke(payload);
    },
    find: (name) => declared.find(({ ref, arn }) => name === ref || name === arn)?.arn,
    deadLetterTarget: (wanted) => declared.find(({ arn }) => arn === wanted)?.properties.DeadLetterConfig?.TargetArn,
    changeSettings(settings) {
      for (const each of all) each.setVariable(settingsVariable, settingsText(settings));
    },
    async stop() {
      await Promise.all(all.map((each) => each.stop()));
    },
  };
}
