import { expect, it } from 'vitest';
import { entriesOf } from '../../console/page/changes/entries.ts';
import { consoleOnSharedCluster } from '../support/console.ts';
import { member, platformOn } from '../support/groups.ts';
import { claim, configMap, deployment, paths, secret } from '../support/objects.ts';
import { succeeds } from '../support/outcomes.ts';

const { cluster, namespace, davit, declaring, page, text, shows, press, follow, isAccessible } =
  await consoleOnSharedCluster();
const rows = (table: string) =>
  page.getByRole('table', { name: table, exact: true }).locator('> tbody > tr > th').allInnerTexts();
const names = async () => (await rows('Resources')).map((row) => row.split('\n')[0]);
const broken = (name: string) => deployment(name, { image: 'unpullable.invalid/app:2' });

it('an empty overview says what to do, and fills in by itself', async () => {
  await shows('No resources yet', 'davit apply NAME -f FILE');
  expect(new URL(page.url()).search).toBe('');
  await isAccessible();

  const shop = (key: string) => declaring([configMap('page', { key }), secret('db', { password: 'planted-password' })]);
  await succeeds(davit.run('PUT', 'shop?message=First', shop('one\ntwo\n')));
  await succeeds(davit.run('PUT', 'shop?message=Second', shop('one\nthree\n')));
  await succeeds(davit.apply('a-blog', declaring([configMap('blog')], { connection: 'staging' })));
  await cluster.patch(paths.configMap(namespace, 'page'), { data: { key: 'one\nby hand\n' } });
  await succeeds(davit.refresh('shop'));
  await davit.apply('worker', declaring([configMap('jobs'), broken('worker')], { timeouts: { create: '3s' } }));
  await expect.poll(names).toEqual(['worker', 'shop', 'a-blog']);
  await shows('degraded', 'Deployment worker:', 'staging', 'kubernetes_manifest · 2 objects', 'revision 2');
  await isAccessible();
});

it('filters are in the address, and survive a reload and the back button', async () => {
  await page.getByRole('button', { name: 'drifted' }).click();
  await expect.poll(names).toEqual(['shop']);
  await page.reload();
  await expect.poll(names).toEqual(['shop']);
  await page.getByLabel('Connection').selectOption('staging');
  await shows('No resource matches the filters');
  await page.goBack();
  await expect.poll(names).toEqual(['shop']);
  await page.goto('/');
  await page.getByRole('searchbox').fill('BLOG staging');
  await expect.poll(names).toEqual(['a-blog']);
});

it('the keyboard alone leads from the overview to why an object is not well, and to its manifest', async () => {
  await page.goto('/');
  await shows('worker');
  const tabTo = async (start: string) => {
    for (let tabs = 0; !(await page.evaluate('document.activeElement.innerText')).trim().startsWith(start); tabs++) {
      expect(tabs).toBeLessThan(30);
      await page.keyboard.press('Tab');
    }
    await page.keyboard.press('Enter');
  };
  await page.keyboard.press('/');
  await page.keyboard.type('degraded-or-not');
  await shows('No resource matches');
  await page.keyboard.press('Escape');
  await shows('worker');
  await tabTo('worker');
  await shows('The last apply failed: NotStabilized', 'Back-off pulling image "unpullable.invalid/app:2"');
  expect(await page.evaluate('document.activeElement.tagName')).toBe('H1');
  expect(await rows('Objects')).toEqual([`deployment.apps/worker -n ${namespace}`, `configmap/jobs -n ${namespace}`]);
  await tabTo('deployment.apps/worker');
  await shows('image: unpullable.invalid/app:2');
  await page.reload();
  await shows('image: unpullable.invalid/app:2');
  await isAccessible();
});

it("a resource's views show drift, outputs, history and revisions, and no secret", async () => {
  const answers: Promise<string>[] = [];
  const keep = (response) => answers.push(response.text().catch(() => ''));
  page.on('response', keep);
  await page.goto('/resources/shop');
  await press(`secret/db -n ${namespace}`);
  await shows('password: (sensitive)');
  const views = {
    'Drift 1': ['changed by someone', '- by hand\n+ three'],
    Outputs: [(await cluster.get(paths.configMap(namespace, 'page'))).metadata.uid],
    History: ['user/operator', 'Second', '1 drifted'],
    Revisions: ['First', '- two\n+ three'],
    Declaration: ['kind: ConfigMap'],
  };
  for (const [tab, texts] of Object.entries(views)) {
    await follow(tab);
    await shows(...texts);
    await isAccessible();
  }
  await page.goBack();
  await page.getByLabel('From revision').selectOption('2');
  await shows('These revisions declare the same');
  await page.getByLabel('To revision').selectOption('1');
  await page.reload();
  await shows('- three\n+ two');
  await follow('1');
  await shows('Properties of revision 1', 'two');
  page.off('response', keep);
  expect((await Promise.all(answers)).join()).not.toMatch(new RegExp(`planted-password|${btoa('planted-password')}`));
});

it('a plan puts data loss, deletions and replacements first, and says once what is the same on many objects', async () => {
  const maps = (key: string) => ['a', 'b', 'c'].map((name) => configMap(name, { key }));
  const fixed = (key: string) => ({ ...configMap('fixed', { key }), immutable: true });
  await succeeds(
    davit.apply('store', declaring([...maps('1'), fixed('1'), configMap('old'), claim('orders')], { wait: false })),
  );
  const next = [configMap('new'), ...maps('2'), fixed('2')];
  await page.goto(`/operations/${(await davit.plan('store', declaring(next))).id}`);
  await shows('Error: DataLoss', 'This plan destroys data');
  expect(await text()).not.toContain('Apply this plan');

  const { id } = await succeeds(davit.plan('store', declaring(next, { allowDataLoss: true, drift: 'off' })));
  await page.goto('/');
  await page.getByRole('searchbox').fill(id);
  await follow(`Open ${id}`);
  await shows(`Loses the data of 1 object: persistentvolumeclaim/orders -n ${namespace}`, 'lose data (allowDataLoss)');
  const entries = async () =>
    (await page.locator('.summary').allTextContents()).map((one) => one.replace(` -n ${namespace}`, ''));
  expect(await entries()).toEqual([
    '- deletepersistentvolumeclaim/ordersdata loss',
    '- deleteconfigmap/old',
    '-/+ replaceconfigmap/fixed',
    '+ createconfigmap/new',
    '~ updateThe same on 3 objects',
  ]);
  await shows('forces replacement', '- "1"\n+ "2"', '+ kind: ConfigMap', '+ "off"');
  await isAccessible();
  await page.getByRole('button', { name: '1 replace' }).click();
  await expect.poll(entries).toEqual(['-/+ replaceconfigmap/fixed']);
});

const updating = (member: string, path: string, more = {}) => ({
  id: 'apps/Deployment/shop/web',
  action: 'update' as const,
  fields: [{ path, before: 1, after: 2 }],
  member,
  ...more,
});

it("a group's plan tells apart the objects that have the same ID on several connections", () => {
  const changes = [...'abcdef'].map((name) => updating(name, name < 'd' ? '/one' : '/other'));
  const entries = entriesOf(changes, true);
  expect(
    entries.map(({ objects, fields }) => [objects.map((one) => one.member).join(''), fields.map((one) => one.path)]),
  ).toEqual([
    ['abc', ['/one']],
    ['def', ['/other']],
  ]);
});

it('a change that drains Nodes keeps an entry of its own', () => {
  const changes = [updating('a', '/v', { drain: { nodes: 2, pods: 9 } }), updating('b', '/v'), updating('c', '/v')];
  expect(entriesOf(changes, true).map(({ objects }) => objects.length)).toEqual([1, 3]);
});

it('closing an object and the back button keep the place in a list, and a link starts at the top', async () => {
  const objects = Array.from({ length: 60 }, (_, index) => configMap(`tall-${index}`));
  await succeeds(davit.apply('tall', declaring(objects)));
  await page.goto('/resources/tall');
  const position = () => page.evaluate('scrollY');
  await press(`configmap/tall-40 -n ${namespace}`);
  await shows('kind: ConfigMap');
  await press(`configmap/tall-40 -n ${namespace}`);
  await expect.poll(() => text()).not.toContain('kind: ConfigMap');
  expect(await position()).toBeGreaterThan(500);

  // A click would first scroll the link into sight.
  await page.getByRole('link', { name: 'Outputs' }).dispatchEvent('click');
  await shows('uid:');
  expect(await position()).toBe(0);
  await page.goBack();
  await expect.poll(position, { timeout: 5000 }).toBeGreaterThan(500);
});

it('a long plan renders only what is near the screen, and its end can be reached', async () => {
  const objects = Array.from({ length: 300 }, (_, index) => configMap(`many-${index}`));
  await page.goto(`/operations/${(await davit.plan('many', declaring(objects))).id}`);
  await shows('configmap/many-0 ');
  expect(await page.locator('.card').count()).toBeLessThan(60);
  await expect.poll(() => page.evaluate('scrollTo(0, 1e6)').then(() => text())).toContain('configmap/many-299 ');
});

it("a group's grid fills in as its rollout runs, and says what the rollout waits for", async () => {
  const { group, namespaces } = await platformOn(cluster, ['staging', 'prod']);
  const gated = configMap('gate');
  const waitFor = [{ kind: 'ConfigMap', name: 'gate', for: 'jsonpath={.data.open}=yes' }];
  const plan = await succeeds(
    davit.plan(
      'platform',
      group({ base: member([configMap('base')]), app: member([gated], { dependsOn: ['base'], options: { waitFor } }) }),
    ),
  );
  await page.goto(`/operations/${plan.id}`);
  await shows(`configmap/gate -n ${namespaces.prod}\nin platform:prod:app`);
  await isAccessible();
  await press('Apply this plan');
  await press('Apply');

  const grid = () => page.locator('.grid td .badge').allInnerTexts();
  await expect.poll(grid).toEqual(['succeeded', 'waiting', 'running', 'waiting']);
  await shows('Waiting for', 'data.open', '1 of 4 done');
  await isAccessible();
  await follow('Resources');
  await expect.poll(grid).toEqual(['healthy', 'waiting', 'applying', 'waiting']);
  // Six held requests, one for each rollout in the overview, would leave the browser no connection for anything else.
  expect((await page.waitForRequest('**/calls/operation')).postDataJSON()).not.toHaveProperty('after');
  const open = (connection: string) =>
    cluster.patch(paths.configMap(namespaces[connection], 'gate'), { data: { open: 'yes' } });
  await open('staging');
  await expect.poll(grid).toEqual(['healthy', 'healthy', 'healthy', 'applying']);
  await follow('platform');
  await shows('Davit is applying it now');
  await expect.poll(() => cluster.get(paths.configMap(namespaces.prod, 'gate'))).toBeDefined();
  await open('prod');
  await expect.poll(grid).toEqual(['healthy', 'healthy', 'healthy', 'healthy']);
  await isAccessible();

  await follow('platform:prod:app: healthy');
  await shows('the group platform', 'configmap/gate');
  expect(await page.locator('.buttons button').allInnerTexts()).toEqual(['Refresh']);
});

it("a group's plan shows the changes to its members' options", async () => {
  const { group } = await platformOn(cluster);
  const guarded = (protect: boolean) => group({ db: member([configMap('db')], { options: { protect } }) });
  await succeeds(davit.apply('guarded', guarded(true)));
  await page.goto(`/operations/${(await succeeds(davit.plan('guarded', guarded(false)))).id}`);
  await shows('Options of guarded:staging:db', 'protect', '- true\n+ false');
  await isAccessible();
});

it("markup in names, messages, values and pods' errors stays text", async () => {
  const markup = '<img src=x onerror=alert(1)><script>alert(2)</script>';
  const role = {
    apiVersion: 'rbac.authorization.k8s.io/v1',
    kind: 'Role',
    metadata: { name: '<img src=x onerror=alert(3)>#?&' },
  };
  const objects = [
    role,
    configMap('markup', { key: `${markup}\u202e`, big: '9007199254740993' }),
    deployment('markup', { image: 'unpullable.invalid/<b>bold' }),
  ];
  const query = `markup?message=${encodeURIComponent(markup)}`;
  const { id } = await davit.run('PUT', query, declaring(objects, { timeouts: { create: '3s' } }));
  await succeeds(davit.suspend('markup', `?reason=${encodeURIComponent(markup)}`));
  const views = {
    '/': 'Deployment markup',
    [`/operations/${id}`]: '"unpullable.invalid/<b>bold"',
    '/resources/markup/history': markup,
    '/resources/markup/revisions': markup,
    [`/resources/markup?object=_/ConfigMap/${namespace}/markup`]: `${markup}\\u202e`,
    [`/resources/${encodeURIComponent(markup)}`]: 'is not a resource name',
    [`/?search=${encodeURIComponent(markup)}&type=${encodeURIComponent(markup)}`]: 'No resource matches',
  };
  for (const [address, expected] of Object.entries(views)) {
    await page.goto(address);
    await shows(expected);
    expect(await page.locator('main').locator('img, script, b:text("bold")').count()).toBe(0);
  }
  await page.goto('/resources/markup');
  await page.getByRole('button', { name: 'alert(3)' }).click();
  await shows('name: "<img src=x onerror=alert(3)>#?&"');
});

it('an address that leads nowhere says so', async () => {
  const views = {
    '/nowhere': 'No such page',
    '/resources/%E0%A4': 'is not a resource name',
    '/resources/none': 'There is no such resource',
    '/resources/shop/none': 'There is no such view',
    '/resources/shop/revisions?from=9': 'revision 9',
    '/resources/shop/declaration?revision=last': 'There is no such revision',
    '/operations/none': "is not an operation's ID",
    [`/operations/none.${'0'.repeat(26)}`]: 'There is no operation',
  };
  for (const [address, expected] of Object.entries(views)) {
    await page.goto(address);
    await shows(expected);
  }
  await isAccessible();
});
