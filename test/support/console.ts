// `davit serve` on the shared cluster, with the connections staging and prod, and a browser on the console that it prints.
import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, expect } from 'vitest';
import { apiAt } from './api.ts';
import { accessibilityProblems, launchBrowser, signIn, signInUrlIn } from './browser.ts';
import { commandIn } from './command.ts';
import { connectionTo, manifest, sharedCluster, temporaryFolder } from './davit.ts';

/** For a test file's top level. */
export async function consoleOnSharedCluster() {
  const [cluster, home] = [sharedCluster(), temporaryFolder()];
  const kubeconfig = join(home, 'kubeconfig');
  copyFileSync(cluster.kubeconfig, kubeconfig);
  const connections = { staging: connectionTo({ kubeconfig }), prod: connectionTo({ kubeconfig }) };
  writeFileSync(join(home, 'davit.json'), JSON.stringify({ connections }));
  const server = commandIn(home).start('serve --config davit.json --port 0');
  const [said, browser] = await Promise.all([server.says('/sign-in'), launchBrowser()]);
  afterAll(() => Promise.all([browser.close(), server.stop()]));
  const { page, faults } = await signIn(browser, signInUrlIn(said));
  afterEach(() => expect(faults.splice(0)).toEqual([]));

  const stack = JSON.parse(readFileSync(join(home, '.davit/server.json'), 'utf8'));
  const namespace = await cluster.namespace();
  return {
    ...viewOf(page),
    cluster,
    namespace,
    home,
    browser,
    stack,
    davit: apiAt(stack),
    declaring: (objects, options = {}) => manifest(objects, { namespace, connection: 'prod', ...options }),
  };
}

export function viewOf(page) {
  const text = (selector = 'main') => page.locator(selector).innerText();
  return {
    page,
    text,
    /** Waits until the view has all of these texts. */
    async shows(...texts: string[]) {
      for (const one of texts) await expect.poll(() => text()).toContain(one);
    },
    press: (name: string) => page.getByRole('button', { name, exact: true }).last().click(),
    follow: (name: string | RegExp) => page.getByRole('link', { name, exact: true }).first().click(),
    isAccessible: async () => expect(await accessibilityProblems(page)).toEqual([]),
  };
}
