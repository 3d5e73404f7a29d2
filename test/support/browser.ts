// A real browser on the console. The pages' own errors and anything that they load from elsewhere are collected.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { chromium } from 'playwright-core';
import which from 'which';

const axe = readFileSync(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8');

export function launchBrowser() {
  const executablePath = which.sync(process.env.DAVIT_CHROMIUM ?? 'chromium', { nothrow: true });
  if (!executablePath)
    throw new Error('The tests of the console need chromium on PATH, or its path in DAVIT_CHROMIUM.');
  // With no name resolving, the browser's own background requests cannot leave the machine either.
  const args = ['--disable-quic', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'];
  return chromium.launch({ executablePath, args });
}

export const signInUrlIn = (output: string): string => /http:\S+\/sign-in\S+/.exec(output)[0];

/** A new profile that has opened the sign-in address. */
export async function signIn(browser, url: string, options = {}) {
  const { origin } = new URL(url);
  const context = await browser.newContext({ baseURL: origin, viewport: { width: 1280, height: 800 }, ...options });
  context.setDefaultTimeout(30_000);
  const faults: string[] = [];
  context.on('weberror', (error) => faults.push(String(error.error())));
  context.on('dialog', (dialog) => faults.push(`A script opened a dialog: ${dialog.message()}`));
  context.on('request', (request) => request.url().startsWith(origin) || faults.push(`It loaded ${request.url()}`));
  context.on('console', (message) => {
    if (message.type() === 'error' && !message.text().startsWith('Failed to load resource'))
      faults.push(message.text());
  });
  const page = await context.newPage();
  await page.goto(url);
  return { context, page, faults };
}

/** What axe finds in the light and the dark theme, and whether the view is too wide for half a laptop's screen. */
export async function accessibilityProblems(page): Promise<string[]> {
  await page.evaluate(`window.axe || (() => { ${axe} })()`);
  const problems = [];
  for (const [colorScheme, width] of [
    ['dark', 640],
    ['light', 1280],
  ]) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 800 });
    const { violations } = await page.evaluate('axe.run({ preload: false, resultTypes: ["violations"] })');
    problems.push(
      ...violations.map(({ id, nodes }) => `${colorScheme}: ${id}: ${nodes[0].html} ${nodes[0].failureSummary}`),
    );
    if ((await page.evaluate('document.documentElement.scrollWidth')) > width)
      problems.push(`It is wider than ${width}.`);
  }
  return problems;
}
