// Each test takes its own secrets down some paths, and the last one looks for all of them everywhere.
import { once } from 'node:events';
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { dump } from 'js-yaml';
import { afterAll, afterEach, expect, it } from 'vitest';
import { startSimulatedRancher } from '../../infra/local/simulated/rancher/rancher.ts';
import { simulatedClusterId, startSimulatedScaleway } from '../../infra/local/simulated/scaleway/scaleway.ts';
import { busOf } from '../support/bus.ts';
import { cloudFormationFor, custom } from '../support/cloudformation/stack.ts';
import { commandIn } from '../support/command.ts';
import { apiAt, connectionTo, manifest, sharedCluster, temporaryFolder } from '../support/davit.ts';
import { echoesOf, echoingWebhook } from '../support/echoing-webhook.ts';
import { engineOn } from '../support/engine.ts';
import { installMachineConfigs, machineConfig } from '../support/machine-configs.ts';
import { rancherError } from '../support/node-templates.ts';
import { configMap, paths, secret } from '../support/objects.ts';
import { fails, succeeds } from '../support/outcomes.ts';
import { plantation } from '../support/planted.ts';
import { chartsOn, hook, job, templated } from '../support/releases.ts';

const { plant, find } = plantation();
const cluster = sharedCluster();
const namespace = await cluster.namespace();
const webhook = await echoingWebhook(cluster, namespace);
const { chart } = chartsOn(cluster);
const home = temporaryFolder();
const dataDir = join(home, '.davit');

const env = {
  REFERRED: plant('a referenced secret'),
  RANCHER: `token-abcde:${plant("Rancher's token", { plain: true })}`,
  SCALEWAY: plant("Scaleway's key", { plain: true }),
};
plant("the cluster's token", { core: cluster.config.users.find(({ name }) => name === 'admin').user.token });
const rancher = await startSimulatedRancher({ token: env.RANCHER, seconds: 0 });
const scaleway = await startSimulatedScaleway({ secretKey: env.SCALEWAY });

/** A gateway in a cluster's place. It quotes the credential: in a refusal, or where a list belongs. */
const gateway = createServer(({ url, headers: { authorization } }, outgoing) => {
  const refusal = { kind: 'Status', message: `echo ${echoesOf(authorization)}` };
  if (url.startsWith('/apis/rbac')) outgoing.writeHead(403).end(JSON.stringify(refusal));
  else outgoing.end(JSON.stringify({ resources: authorization }));
});
await once(gateway.listen(0, '127.0.0.1'), 'listening');
const place = { server: `http://127.0.0.1:${gateway.address().port}`, 'insecure-skip-tls-verify': true };
writeFileSync(join(home, 'gateway'), dump({ ...cluster.config, clusters: [{ name: 'sandbox', cluster: place }] }));

const connections = {
  kubernetes: connectionTo(cluster),
  gateway: { ...connectionTo({ kubeconfig: 'gateway' }), allow: ['gateway.*'] },
  rancher: { provider: 'rancher', url: rancher.url, token: { env: 'RANCHER' } },
  scaleway: { provider: 'scaleway', url: scaleway.url, secretKey: { env: 'SCALEWAY' }, region: 'fr-par' },
};
writeFileSync(join(home, 'davit.yaml'), dump({ connections, secrets: { db: { env: 'REFERRED' } } }));
const command = commandIn(home, env);
const server = command.start('serve --config davit.yaml --port 0');
afterAll(async () => {
  await Promise.all([server.stop(), rancher.close(), scaleway.close()]);
  gateway.close().closeAllConnections();
});
await server.says('Davit is serving');
const stack = { ...JSON.parse(readFileSync(join(dataDir, 'server.json'), 'utf8')), dataDir };
const bus = busOf(stack);
const stackNamed = await cloudFormationFor(stack);

const seen: [string, string | Buffer][] = [];
async function kept(place: string, pending) {
  const answer = await pending;
  seen.push([`${place} (${expect.getState().currentTestName})`, JSON.stringify(answer) ?? '']);
  return answer;
}
const davit = Object.fromEntries(
  Object.entries(apiAt(stack)).map(([verb, call]) => [verb, (...args) => kept(verb, call(...args))]),
);
const run = (line: string, input?: string) => kept(`davit ${line}`, command.run(line, input));
afterEach(() => {
  webhook.verdict = () => undefined;
  rancher.interference = undefined;
});

const reference = '{{resolve:secretsmanager:db}}';
const holding = (name: string, more = {}) => ({
  ...secret(name, { plain: plant(`${name}'s stringData`), url: `pg://${reference}@db` }),
  data: { encoded: btoa(plant(`${name}'s data`)) },
  ...more,
});
const declaring = (objects, options = {}) => manifest(objects, { namespace, ...options });

async function readDeclared(name: string): Promise<void> {
  for (const { id } of (await davit.get(name)).objects) {
    expect((await davit.request('GET', `/v1/resources/${name}/declared?id=${id}`)).status).toBe(200);
  }
}

it('a Secret is created, planned, changed by another, refreshed, shown and deleted', async () => {
  await succeeds(davit.apply('life', declaring([holding('life')])));
  expect(atob((await cluster.get(paths.secret(namespace, 'life'))).data.url)).toBe(`pg://${env.REFERRED}@db`);
  expect((await run(`plan life -n ${namespace} -f -`, dump(holding('life')))).stdout).toContain('data.plain');
  await cluster.patch(paths.secret(namespace, 'life'), { stringData: { plain: plant('drift') } });
  expect((await run('refresh life --json')).stdout).toContain('/data/plain');
  expect((await run('get life --json')).stdout).toContain('(sensitive)');
  await davit.request('GET', `/v1/objects?connection=kubernetes&id=_/Secret/${namespace}/life`);
  await succeeds(davit.delete('life'));
});

it('a syntax error or a wrong type is next to the secret', async () => {
  const head = 'apiVersion: v1\nkind: Secret\nmetadata: {name: a}\n';
  const value = plant('a value in broken text', { plain: true });
  const texts = [
    `stringData: {a: "${value}}`,
    `stringData: {a:${value}}`,
    `stringData:\n  a:${value}`,
    `stringData:\n  a: *${value}`,
    `stringData:\n  a: ${value}: b`,
    `stringData:\n  a: {{resolve:secretsmanager:${value}`,
    `stringData:\n  a:${value}: "{{resolve:ssm:a}}"`,
    `data: {a: ${value}!}`,
    `data: [${value}]`,
    `stringData:\npassword: ${value}`,
    `stringdata: {a: ${value}}`,
    `type: kubernetes.io/dockerconfigjson\nstringData: {.dockerconfigjson: '{"auths": "${value}"'}`,
  ].map((rest) => head + rest);
  for (const text of texts) await fails(davit.plan('broken', declaring(text)), 'InvalidRequest');
  expect((await run('apply broken -f -', texts[0])).code).toBe(1);
  await bus.put({ action: 'apply', name: 'unread', ...declaring(texts[1]) });
  await bus.put({ action: 'none', name: 'unread', ...declaring(texts[1]) });
  expect(await bus.results('unread', 2)).toMatchObject([{ status: 'failed' }, { status: 'failed' }]);
});

it('an immutable Secret is refused, then replaced', async () => {
  const fixed = (options) => declaring([holding('fixed', { immutable: true })], options);
  await succeeds(davit.apply('fixed', fixed({})));
  await fails(davit.apply('fixed', fixed({ replace: 'never' })), 'NotUpdatable');
  expect((await succeeds(davit.apply('fixed', fixed({ allowDataLoss: true })))).changes[0].action).toBe('replace');
});

it("kubectl's Secrets, with their copies in an annotation, are refused, adopted and imported", async () => {
  const theirs = ['adopted', 'imported'].map((name) => JSON.stringify(secret(name, { plain: plant(name) })));
  await cluster.kubectl(['apply', '-n', namespace, '-f', '-'], theirs.join('\n'));
  await fails(davit.apply('adopted', declaring([holding('adopted')])), 'AlreadyExists');
  await succeeds(davit.apply('adopted', declaring([holding('adopted')], { adopt: true })));
  await succeeds(davit.import('imported', { type: 'kubernetes_manifest', ids: [`_/Secret/${namespace}/imported`] }));
  expect((await davit.get('imported')).properties.manifest).toContain('(sensitive)');
});

it('a webhook quotes the old and the new values in warnings, refusals and its own failure', async () => {
  const apply = (options = {}) => davit.apply('hooked', declaring([holding('hooked')], options));
  await succeeds(apply());
  webhook.verdict = () => 'warn';
  expect((await succeeds(apply())).warnings.join()).toContain('echo (sensitive)');
  webhook.verdict = () => 'deny';
  expect(await fails(apply(), 'InvalidRequest')).toContain('echo (sensitive)');
  expect(await fails(davit.delete('hooked'), 'InvalidRequest')).toContain('echo (sensitive)');
  webhook.verdict = () => 'fail';
  const plan = await succeeds(davit.plan('hooked', declaring([holding('hooked')])));
  expect(plan.changes[0].unchecked).toContain('echo (sensitive)');

  let writes = 0;
  webhook.verdict = ({ dryRun }) => (!dryRun && writes++ === 0 ? 'deny' : 'warn');
  expect(await apply({ onFailure: 'rollback' })).toMatchObject({ status: 'failed', rollback: 'succeeded' });
});

it('a chart puts secrets into its objects, hooks and notes, and its hooks are refused and fail', async () => {
  const everything = 'printf "%s %s %s" .Values.referred .Values.token (b64enc .Values.token)';
  const quoting = (object) => JSON.stringify(object).replace('"EVERYTHING"', `{{ ${everything} | quote }}`);
  const task = job('task', '{{ .Values.host }}/task:1');
  task.spec.template.spec.containers[0].args = ['EVERYTHING'];
  const events = 'pre-install,pre-upgrade,pre-rollback,pre-delete';
  const { release } = chart(
    [
      templated('spread', everything),
      quoting(hook(secret('login', { plain: 'EVERYTHING' }), events)),
      quoting(hook(task, events, 1)),
      `{{ if .Values.fails }}{{ fail (${everything}) }}{{ end }}`,
    ],
    {
      'templates/NOTES.txt': `{{ ${everything} }}`,
      'values.schema.json': { properties: { short: { pattern: '^a$' } } },
    },
  );
  const charted = (values = {}, name = 'token') =>
    release(namespace, {
      values: { referred: reference, host: 'example.invalid', ...values },
      setSensitive: [{ name, value: plant(`a chart's ${name}`), type: 'literal' }],
    });

  await succeeds(davit.plan('charted', charted()));
  webhook.verdict = () => 'warn';
  const installed = await succeeds(davit.apply('charted', charted()));
  expect([installed.notes, installed.warnings.join()]).toEqual(Array(2).fill(expect.stringContaining('(sensitive)')));
  expect((await cluster.get(paths.configMap(namespace, 'spread'))).data.key).toContain(env.REFERRED);
  webhook.verdict = () => 'deny';
  expect(await fails(davit.apply('charted', charted()), 'InvalidRequest')).toContain('echo (sensitive)');
  webhook.verdict = () => undefined;
  await fails(davit.apply('charted', charted({ host: 'failing.invalid' })), 'NotStabilized');
  expect(await fails(davit.apply('charted', charted({ fails: true })), 'InvalidRequest')).toContain('(sensitive)');
  expect(await fails(davit.apply('charted', charted({ token: 'a' }, 'short')), 'InvalidRequest')).toContain('short');

  await bus.put({ action: 'apply', name: 'charted', requestId: 'by-bus', ...charted() });
  expect(await bus.results('by-bus', 1)).toMatchObject([{ status: 'succeeded' }]);
  await cluster.patch(paths.configMap(namespace, 'spread'), { data: { key: 'drift' } });
  for (const line of ['refresh', 'get', 'revisions', 'history']) await run(`${line} charted --json`);
  for (const line of ['get charted --revision 1 --json', 'plan charted --to 1', 'rollback charted --to 1 --yes']) {
    expect(await run(line)).toMatchObject({ code: 0 });
  }
  await davit.request('GET', '/v1/resources/charted/diff?from=1&to=2');
  await readDeclared('charted');
  await succeeds(davit.delete('charted'));
});

const sensitive = [{ kind: 'ConfigMap', name: 'marked', path: '/data' }];
const marked = () => configMap('marked', { plain: plant('a sensitive field'), url: `pg://${reference}@db` });

it.each([
  ['a machine config', () => machineConfig('marked', { secretKey: plant('a key'), accessKey: reference }), {}],
  ['an object with sensitive fields', marked, { sensitive }],
])(
  '%s is imported from kubectl, quoted by a webhook, changed by another and deleted',
  async (_name, object, options) => {
    await installMachineConfigs(cluster);
    const apply = (more = {}) => davit.apply('marked', declaring([object()], { ...options, ...more }));
    const theirs = JSON.stringify(object()).replace(reference, 'none');
    await cluster.kubectl(['apply', '-n', namespace, '-f', '-'], theirs);
    const exported = JSON.stringify(await cluster.find(object(), namespace));
    await succeeds(davit.import('marked', declaring(exported, options)));
    await succeeds(davit.apply('marked', declaring(exported, options)));
    expect((await run('get marked --json')).stdout).toContain('(sensitive)');

    webhook.verdict = () => 'warn';
    expect((await succeeds(apply())).warnings.join()).toContain('echo (sensitive)');
    webhook.verdict = () => 'deny';
    expect(await fails(apply(), 'InvalidRequest')).toContain('echo (sensitive)');
    expect(await fails(davit.delete('marked'), 'InvalidRequest')).toContain('echo (sensitive)');
    let writes = 0;
    webhook.verdict = ({ dryRun }) => (!dryRun && writes++ === 0 ? 'deny' : 'warn');
    expect(await apply({ onFailure: 'rollback' })).toMatchObject({ status: 'failed', rollback: 'succeeded' });

    webhook.verdict = () => undefined;
    const { data, secretKey } = object();
    const path = `${await cluster.collectionOf(object(), namespace)}/marked`;
    await cluster.patch(path, data ? { data: { plain: data.plain } } : { secretKey });
    expect((await succeeds(davit.refresh('marked'))).changes[0].action).toBe('update');
    for (const view of ['revisions/1', 'revisions/2', 'diff?from=1&to=3', 'operations']) {
      expect((await davit.request('GET', `/v1/resources/marked/${view}`)).status).toBe(200);
    }
    await readDeclared('marked');
    await succeeds(davit.delete('marked'));
  },
);

it('a stack asks for a sensitive field as an output', async () => {
  const properties = {
    Manifest: dump(configMap('output', { filled: '{{davit:A}}' })),
    Namespace: namespace,
    Substitutions: { A: plant('a substitution into a sensitive field') },
    Options: { Sensitive: [{ Kind: 'ConfigMap', Path: '/data/filled' }] },
  };
  const stacked = stackNamed('output');
  const deploy = (more = {}) =>
    kept('CloudFormation', stacked.deploy({ Resources: { Db: custom({ ...properties, ...more }) } }));
  expect((await deploy()).status).toBe('CREATE_COMPLETE');
  expect((await deploy({ Outputs: { Leak: { Path: '/data' } } })).status).toBe('UPDATE_ROLLBACK_COMPLETE');
});

it('commands on the bus succeed and are refused', async () => {
  for (const [round, verdict] of ['warn', 'deny'].entries()) {
    webhook.verdict = () => verdict;
    await bus.put({ action: 'apply', name: 'bussed', ...declaring([holding('bussed')]) });
    await bus.results('bussed', round + 1);
  }
  expect(bus.about('bussed').map(({ status }) => status)).toEqual(['succeeded', 'failed']);
});

it('a stack is created, asks for a secret as an output, and is rolled back', async () => {
  const template = (more = {}) =>
    custom({
      Manifest: dump(holding('stacked', { stringData: { filled: '{{davit:A}}' } })),
      Namespace: namespace,
      Substitutions: { A: plant('a substitution') },
      ...more,
    });
  const shop = stackNamed('shop');
  const deploy = (more?) => kept('CloudFormation', shop.deploy({ Resources: { Db: template(more) } }));
  expect((await deploy()).status).toBe('CREATE_COMPLETE');
  expect((await deploy({ Outputs: { Leak: { Path: '/data/filled' } } })).status).toBe('UPDATE_ROLLBACK_COMPLETE');

  webhook.verdict = () => 'deny';
  const { event, send, answer } = shop.prepare(
    'Create',
    'Other',
    template({ Manifest: dump(holding('other')) }),
    {},
    { outages: [500] },
  );
  plant('a response URL', { core: event.ResponseURL.slice(-32) });
  await send();
  expect((await kept('CloudFormation', answer)).Reason).toContain('echo (sensitive)');
});

it('Rancher and Scaleway quote the request, credential and all', async () => {
  const template = () => ({
    type: 'rancher2_node_template',
    properties: { name: 'web', linodeConfig: { token: plant('a sensitive field'), rootPass: reference } },
  });
  for (const echo of [({ headers }) => headers.authorization, ({ body }) => JSON.stringify(body.linodeConfig)]) {
    rancher.interference = (call, answer) =>
      call.method === 'POST' && call.body?.linodeConfig ? rancherError(422, 'Invalid', echoesOf(echo(call))) : answer();
    expect(await fails(davit.apply('template', template()), 'InvalidRequest')).toContain('422');
  }
  rancher.interference = undefined;
  await succeeds(davit.apply('template', template()));
  expect((await succeeds(davit.plan('template', template()))).changes[0].action).toBe('update');
  expect((await davit.get('template')).properties.linodeConfig.token).toBe('(sensitive)');

  scaleway.interference = ({ headers }) => ({
    status: 400,
    body: { message: `echo ${echoesOf(headers['x-auth-token'])}` },
  });
  const properties = { clusterId: simulatedClusterId, nodeType: 'DEV1-M', size: 1 };
  expect(await fails(davit.apply('pool', { type: 'scaleway_k8s_pool', properties }), 'InvalidRequest')).toContain(
    'echo',
  );
});

it("a gateway quotes the cluster's credential, and its nonsense crashes a step", async () => {
  const role = { type: 'kubernetes_cluster_role', connection: 'gateway', properties: { metadata: { name: 'a' } } };
  expect(await fails(davit.apply('gateway.role', role), 'InvalidRequest')).toContain('echo');
  const objects = [holding('crash'), configMap('crash')];
  await fails(davit.apply('gateway.crash', declaring(objects, { connection: 'gateway' })), 'InternalFailure');
});

it('none of them is in an answer, an output, an item or a file', async () => {
  // LevelDB compresses its files, so the items are searched as well.
  const items = await engineOn(stack, {}).items();
  for (const item of items) {
    for (const { S, B } of Object.values(item)) seen.push([`the item ${item.pk.S}`, Buffer.from(S ?? B ?? '')]);
  }
  const { stdout, stderr } = await server.stop();
  seen.push(['the output of serve', stdout + stderr]);
  const files = readdirSync(dataDir, { recursive: true }).filter((name) => statSync(join(dataDir, name)).isFile());
  for (const name of files) seen.push([name, readFileSync(join(dataDir, name))]);

  expect([...new Set(find(seen))]).toEqual([]);

  // The same search does find what is no secret, and a secret in a cluster's own answer.
  plant('the namespace', { core: `_/Secret/${namespace}/life` });
  plant("kubectl's name", { core: `secret/life -n ${namespace}` });
  expect(files.join()).toMatch(/(?=.*events\.jsonl)(?=.*executions\/closed)(?=.*logs\/)/);
  expect(find(seen).join()).toMatch(/(?=.*in the item)(?=.*in events\.jsonl)(?=.*in davit plan)/);
  const live = JSON.stringify(await cluster.get(paths.secret(namespace, 'fixed')));
  expect(find([['the cluster', live]])).toContain('a referenced secret in the cluster');
});
