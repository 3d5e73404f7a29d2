// The console's two heaviest views, beside the commands that show the same.
import assert from 'node:assert';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { launchBrowser, signIn, signInUrlIn } from '../support/browser.ts';
import { commandIn } from '../support/command.ts';
import { median, report, seconds, versus, withServe } from './measuring.ts';
import { storeResources } from './stored-resources.ts';
import { configMaps } from './workloads.ts';

const samples = 7;

export const consoleViews = () =>
  withServe((afresh) =>
    afresh(async (davit, folder) => {
      writeFileSync(join(folder, 'one.yaml'), configMaps(1, 'first'));
      await davit('apply first -f one.yaml');
      await storeResources(folder, 1, 2000);
      writeFileSync(join(folder, 'all.yaml'), configMaps(1000));
      const plan = await davit('plan all -f all.yaml');

      const serving = commandIn(folder).start('console --no-open --port 0');
      const browser = await launchBrowser();
      try {
        const { context, page: firstTab } = await signIn(browser, signInUrlIn(await serving.says('/sign-in')));
        await firstTab.goto('about:blank');

        /** Usable means that a new tab has listed the items, and has then answered a search for the last of them. */
        async function compare(label: string, line: string, address: string, last: string) {
          const [ours, theirs] = [[], []];
          for (let run = 0; run < samples; run++) {
            theirs.push(await seconds(async () => assert((await commandIn(folder).run(line)).stdout.includes(last))));
            const page = await context.newPage();
            ours.push(await seconds(() => openAndSearch(page, address, last)));
            await page.close();
          }
          report(label, median(ours) / median(theirs), { most: 3, detail: versus(median(ours), median(theirs)) });
        }
        await compare('Overview of 2,000 resources / davit list', 'list', '/', 'stored-999');
        await compare('Plan of 1,000 objects / davit watch', `watch ${plan.id}`, `/operations/${plan.id}`, 'bench-999');
      } finally {
        await Promise.all([browser.close(), serving.stop()]);
      }
    }),
  );

/** The page itself watches for each step, since Playwright's own waits back off by hundreds of milliseconds. */
async function openAndSearch(page, address: string, name: string): Promise<void> {
  const appears = (selector: string, text = '') =>
    page.waitForFunction(
      ([selector, text]) => document.querySelector(selector)?.textContent.includes(text),
      [selector, text],
    );
  await page.goto(address, { waitUntil: 'commit' });
  await appears('tbody th, .card');
  await page.evaluate(() => document.querySelector('input[type=search]').focus());
  await page.keyboard.insertText(name);
  await appears('tbody th, .card', name);
}
