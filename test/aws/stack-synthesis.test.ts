import { execFile } from 'node:child_process';
import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { functionIn, policyOf } from '../support/assembly.ts';
import { temporaryFolder } from '../support/davit.ts';

const folder = temporaryFolder();
const { context } = JSON.parse(readFileSync('cdk.json', 'utf8'));

/** Runs an app as the CDK command would, with the context of cdk.json. */
async function synthesize(args: string[], more = {}, variables = {}) {
  const out = mkdtempSync(join(folder, 'out-'));
  const env = {
    ...process.env,
    ...variables,
    CDK_OUTDIR: out,
    CDK_CONTEXT_JSON: JSON.stringify({ ...context, ...more }),
  };
  const failure = await new Promise((resolve) => {
    execFile(process.execPath, ['--import', 'tsx', ...args], { env }, (error) => resolve(error?.message));
  });
  return { failure, template: () => JSON.parse(readFileSync(join(out, 'Davit.template.json'), 'utf8')) };
}

function withConnection(name: string, kubeconfig: string) {
  const config = join(folder, `${name}.yaml`);
  writeFileSync(config, `connections:\n  ${name}: { provider: kubernetes, kubeconfig: ${kubeconfig} }\n`);
  // Validation is slow, and `npm run synth` shows that the stack passes it.
  return synthesize(['infra/aws/app.ts'], { config }, { CDK_VALIDATION: 'false' });
}

describe('synthesis', { timeout: 120_000 }, () => {
  it("lets only the steps that connect read a connection's secret", async () => {
    const { failure, template } = await withConnection('lab', '{ secret: davit/lab }');
    expect(failure).toBeUndefined();
    const reads = (name: string) => JSON.stringify(policyOf(template(), name)).includes(':secret:davit/lab-??????');
    const names = ['plan', 'create', 'read', 'update', 'delete', 'finish', 'api', 'sweep'];
    expect(names.filter(reads)).toEqual(['plan', 'create', 'read', 'update', 'delete']);
    expect(functionIn(template(), 'api').Properties.Environment.Variables.DAVIT_SETTINGS).toContain('davit/lab');
  });

  it('adds the render function for --context helm=true', async () => {
    const { failure, template } = await synthesize(['infra/aws/app.ts'], { helm: 'true' });
    expect(failure).toBeUndefined();
    expect(functionIn(template(), 'render').Properties.Layers).toHaveLength(1);
  });

  it('refuses a credential that works only locally', async () => {
    expect((await withConnection('mine', '{ env: KUBECONFIG }')).failure).toContain('Use { secret } on AWS');
  });

  it('fails for a template that CloudFormation would refuse', async () => {
    const app = `
      import { App } from 'aws-cdk-lib';
      import { davitStack } from './infra/aws/stack.ts';
      const app = new App();
      const { table } = davitStack(app, { connections: {} }).node.findChild('Service');
      table.node.defaultChild.addPropertyOverride('BilingMode', 'PAY_PER_REQUEST');
      app.synth();`;
    expect((await synthesize(['--input-type=module', '--eval', app])).failure).toContain('BilingMode');
  });
});
