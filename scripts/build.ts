// Builds dist/: a bundle for each function, the command, the console's page, the libraries, and the template that `davit serve` runs.
import { createHash } from 'node:crypto';
import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join, relative } from 'node:path';
import type { Davit } from '../infra/aws/davit.ts';
import { bundleCommand, bundleFunction, bundleLibrary, bundlePage } from './bundle.ts';
import { declareLibraries } from './declarations.ts';
import { thirdPartyNotices } from './notices.ts';

const stackFolder = 'dist/stack';
const codeFolder = 'aws:asset:path';

/** Writes the template that `davit serve` runs. It points to the bundles in dist/functions. */
async function writeTemplate(): Promise<void> {
  const { App } = await import('aws-cdk-lib');
  const { LayerVersion } = await import('aws-cdk-lib/aws-lambda');
  const { davitStack } = await import('../infra/aws/stack.ts');
  const { context } = JSON.parse(readFileSync('cdk.json', 'utf8'));
  const app = new App({
    outdir: stackFolder,
    context: { ...context, 'aws:cdk:enable-asset-metadata': true, 'aws:cdk:disable-asset-staging': true },
    // Validation would slow every first start. `npm run synth` validates.
    builtinCloudFormationValidation: false,
  });
  const { stackName, node } = davitStack(app, { connections: {} });
  // `davit serve` takes helm from PATH and ignores layers, so this one need not exist.
  const davit = node.findChild('Service') as Davit;
  davit.enableHelm(
    LayerVersion.fromLayerVersionArn(davit, 'Helm', 'arn:aws:lambda:us-east-1:000000000000:layer:helm:1'),
  );
  const { template, templateFile } = app.synth().getStackByName(stackName);
  const text = JSON.stringify(template, (key, value) => (key === codeFolder ? relative(stackFolder, value) : value), 1);
  rmSync(stackFolder, { recursive: true });
  mkdirSync(stackFolder);
  writeFileSync(join(stackFolder, templateFile), text);
}

/** The entry of each `davit/NAME`. */
const libraries = { cdk: 'infra/aws/constructs/index', client: 'shared/client/index' };
const stamp = 'dist/sources.sha256';

function sourcesDigest(): string {
  const files = ['cli', 'console', 'functions', 'infra', 'scripts', 'shared', 'statemachines'].flatMap((folder) =>
    readdirSync(folder, { recursive: true, encoding: 'utf8' })
      .filter((file) => /\.(tsx?|css|svg)$/.test(file))
      .map((file) => join(folder, file)),
  );
  const hash = createHash('sha256');
  for (const file of [...files.sort(), 'package.json', 'package-lock.json', 'cdk.json']) {
    hash.update(file).update(readFileSync(file));
  }
  return hash.digest('hex');
}

const digest = sourcesDigest();
if (!existsSync(stamp) || readFileSync(stamp, 'utf8') !== digest) {
  console.error('Building...');
  rmSync('dist', { recursive: true, force: true });
  const functions = readdirSync('functions').filter((file) => file.endsWith('.ts'));
  const bundles = await Promise.all([
    bundleCommand(),
    bundlePage(),
    ...functions.map((file) => bundleFunction(basename(file, '.ts'))),
    ...Object.entries(libraries).map(([name, entry]) => bundleLibrary(name, entry)),
  ]);
  chmodSync('dist/cli/davit.js', 0o755);
  await Promise.all([declareLibraries(libraries), writeTemplate()]);
  writeFileSync('dist/THIRD-PARTY-NOTICES.txt', thirdPartyNotices(bundles));
  writeFileSync(stamp, digest);
}
