// The console when it is not signed in, not allowed, or cut off.
import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { afterAll, expect, it, onTestFinished } from 'vitest';
import { signIn, signInUrlIn } from '../support/browser.ts';
import { commandIn } from '../support/command.ts';
import { consoleOnSharedCluster, viewOf } from '../support/console.ts';
import { configMap } from '../support/objects.ts';
import { succeeds } from '../support/outcomes.ts';

const { home, browser, stack, davit, declaring } = await consoleOnSharedCluster();
await succeeds(davit.apply('shop.web', declaring([configMap('web')])));

/** Stands between the console and the API. `fault` may take a request over. */
let fault = (_request, _response): unknown => false;
const gateway = createServer((incoming, response) => {
  if (fault(incoming, response)) return;
  const { method, headers } = incoming;
  const forward = request(stack.url + incoming.url, { method, headers }, (answer) =>
    answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
  );
  incoming.pipe(forward);
});
await once(gateway.listen(0, '127.0.0.1'), 'listening');
afterAll(() => void gateway.close().closeAllConnections());
const gatewayUrl = `http://127.0.0.1:${gateway.address().port}`;

/** `davit console` as it runs against AWS: with a URL and credentials, and no token. */
async function signedConsole() {
  const { accessKeyId, secretAccessKey, region } = stack.aws;
  const env = {
    DAVIT_URL: gatewayUrl,
    AWS_ACCESS_KEY_ID: accessKeyId,
    AWS_SECRET_ACCESS_KEY: secretAccessKey,
    AWS_REGION: region,
  };
  const process = commandIn(home, env).start('console --no-open --port 0');
  const url = signInUrlIn(await process.says('/sign-in'));
  const { page, context, faults } = await signIn(browser, url);
  onTestFinished(async () => {
    fault = () => false;
    await Promise.all([context.close(), process.stop()]);
    expect(faults).toEqual([]);
  });
  return { ...viewOf(page), process, url, context, faults };
}

it("signs its calls with the user's AWS credentials, which the browser never sees", async () => {
  const signatures = [];
  fault = ({ headers }) => void signatures.push(headers.authorization.split(' ')[0]);
  const { page, context, shows, follow, press } = await signedConsole();
  const answers = [];
  page.on('response', (response) => answers.push(response.text().catch(() => '')));
  await page.reload();
  await follow('shop.web');
  await press('Refresh');
  await press('Refresh');
  await shows('Refresh of shop.web\nsucceeded');
  expect(new Set(signatures)).toEqual(new Set(['AWS4-HMAC-SHA256']));
  const seen = JSON.stringify([await Promise.all(answers), await context.storageState()]);
  for (const credential of [stack.token, stack.aws.accessKeyId, stack.aws.secretAccessKey])
    expect(seen).not.toContain(credential);
});

it('tells a second browser that the address has been used, and works in a second tab of the first', async () => {
  const { url, context } = await signedConsole();
  const other = await signIn(browser, url);
  await viewOf(other.page).shows('This browser is not signed in', 'davit console');
  await viewOf(other.page).isAccessible();
  expect(await viewOf(other.page).text()).not.toContain('shop.web');
  await other.context.close();

  const tab = viewOf(await context.newPage());
  await tab.page.goto('/resources/shop.web');
  await tab.press('Refresh');
  await tab.press('Refresh');
  await tab.shows('Refresh of shop.web\nsucceeded');
});

it('says what to do when a grant does not cover the list or an action', async () => {
  fault = ({ url, method }, response) =>
    (method !== 'GET' || url.startsWith('/v1/resources?')) && response.writeHead(403).end('{"message":"Forbidden"}');
  const { page, shows, press, follow, isAccessible } = await signedConsole();
  await shows('Your credentials do not allow this', 'execute-api:Invoke');
  await isAccessible();
  await page.getByLabel('list the names that start with').fill('shop.');
  await press('List');
  await follow('shop.web');
  await press('Suspend');
  await press('Suspend');
  await shows('Your credentials do not allow this');
});

it('marks what it shows as out of date and offers no action, until the server is back', async () => {
  const { page, process, shows, text, follow, isAccessible } = await signedConsole();
  await follow('shop.web');
  await shows('configmap/web');
  const mayDelete = () => page.getByRole('button', { name: 'Delete' }).isEnabled();

  fault = ({ socket }) => socket.destroy();
  await shows('The Davit server cannot be reached', 'out of date', 'configmap/web');
  expect(await mayDelete()).toBe(false);
  await isAccessible();
  fault = () => false;
  await expect.poll(() => text()).not.toContain('out of date');
  expect(await mayDelete()).toBe(true);

  await process.stop();
  await shows('The console has stopped', 'out of date');
});

it('says in an open dialog why its action is disabled', async () => {
  const { page, process, text, follow, press } = await signedConsole();
  await follow('shop.web');
  await press('Suspend');
  await process.stop();
  await expect.poll(() => text('dialog')).toContain('until the view is current again');
  expect(await page.locator('dialog [type=submit]').isDisabled()).toBe(true);
});

it('explains a view that it cannot show, and still shows the others', async () => {
  const { page, shows, follow, faults } = await signedConsole();
  const resource = { ...(await davit.get('shop.web')), status: 'from a newer server' };
  fault = ({ url }, response) => url.startsWith('/v1/resources/shop.web?') && response.end(JSON.stringify(resource));
  await follow('shop.web');
  await shows('The console cannot show this view');
  expect(faults.splice(0)).toEqual([expect.stringContaining('TypeError')]);
  await page.goBack();
  await shows('1 resource');
});

it('marks what it shows as out of date when the server does not answer at all', async () => {
  const { page, shows } = await signedConsole();
  await shows('shop.web');
  fault = () => true;
  await shows('Waiting for the server', 'out of date');
  await page.goto('/resources/shop.web');
  await shows('Loading the resource');
});
