import { expect, it } from 'vitest';
import { commandIn } from '../support/command.ts';
import { consoleOnSharedCluster } from '../support/console.ts';
import { claim, configMap, deployment, paths } from '../support/objects.ts';
import { succeeds } from '../support/outcomes.ts';

const { cluster, namespace, home, davit, declaring, page, text, shows, press, follow, isAccessible } =
  await consoleOnSharedCluster();
const live = async (name: string) => (await cluster.get(paths.configMap(namespace, name)))?.data.key;
const command = () => text('dialog .command code');
const operationInView = () => page.url().split('/').at(-1);
const holding = (name: string, key: string) => declaring([configMap(name, { key })]);

async function opened(name: string, ...keys: string[]) {
  for (const key of keys) await succeeds(davit.apply(name, holding(name, key)));
  await page.goto(`/resources/${name}`);
}

it('applies a plan that was made elsewhere, exactly and once', async () => {
  const { id } = await succeeds(davit.plan('reviewed', holding('reviewed', 'one')));
  await page.goto('/resources/reviewed');
  await follow('plan');
  await press('Apply this plan');
  expect(await command()).toBe(`davit apply reviewed --plan ${id}`);
  await isAccessible();
  expect(await live('reviewed')).toBeUndefined();
  await press('Apply');
  await shows('Apply of reviewed\nsucceeded');
  expect(await live('reviewed')).toBe('one');
  expect((await davit.request('GET', `/v1/operations/${operationInView()}`)).body.approvedPlan).toBe(id);
  await isAccessible();
  await page.goBack();
  await shows('This plan has been used');
  expect(await text()).not.toContain('Apply this plan');
});

it('refuses a plan that has gone stale since it was shown', async () => {
  await opened('stale', 'one');
  await page.goto(`/operations/${(await davit.plan('stale', holding('stale', 'two'))).id}`);
  await press('Apply this plan');
  await cluster.patch(paths.configMap(namespace, 'stale'), { data: { key: 'hot fix' } });
  await press('Apply');
  await shows('Error: ResourceConflict', 'stale');
  expect(await live('stale')).toBe('hot fix');
});

it('finds drift with a refresh, and undoes it by applying again', async () => {
  await opened('drifting', 'one');
  await cluster.patch(paths.configMap(namespace, 'drifting'), { data: { key: 'by hand' } });
  await press('Refresh');
  expect(await command()).toBe('davit refresh drifting');
  await press('Refresh');
  await shows('changed by someone', '- by hand\n+ one');
  await follow('drifting');
  await press('Apply again');
  await press('Show the plan');
  await shows('Nothing has been changed yet');
  expect(await live('drifting')).toBe('by hand');
  await press('Apply this plan');
  await press('Apply');
  await expect.poll(() => live('drifting')).toBe('one');
});

it('rolls back to a chosen revision, with a message', async () => {
  await opened('back', 'one', 'two', 'three');
  await press('Roll back');
  await expect.poll(command).toBe('davit plan back --to 2');
  await page.keyboard.press('Escape');
  await follow('Revisions');
  await press('Restore');
  await page.getByLabel('Message').fill("It's $(broken)");
  expect(await command()).toBe(`davit plan back --to 1 --message 'It'\\''s $(broken)'`);
  await isAccessible();
  await press('Show the plan');
  await shows('going back to revision 1', '- three\n+ one');
  await press('Apply this plan');
  await press('Apply');
  await shows('Rollback of back to revision 1\nsucceeded');
  expect(await live('back')).toBe('one');
  expect((await davit.revisions('back'))[0]).toMatchObject({ revision: 4, restores: 1, message: "It's $(broken)" });
});

it('suspends and resumes, and writes meanwhile only when told to', async () => {
  await opened('paused', 'one');
  await press('Suspend');
  await page.getByLabel('Reason').fill('Incident');
  await page.getByLabel('Resume by itself').fill('soon');
  await press('Suspend');
  await shows('Refused: InvalidRequest');
  await page.getByLabel('Resume by itself').fill('2h');
  expect(await command()).toBe('davit suspend paused --reason Incident --for 2h');
  await press('Suspend');
  await shows('Suspended: Davit writes to none', 'in 2 hours. Incident');

  await page.goto(`/operations/${(await davit.plan('paused', holding('paused', 'two'))).id}`);
  await press('Apply this plan');
  await press('Apply');
  await shows('Refused: ResourceConflict');
  await page.getByLabel('even though it is suspended').check();
  expect(await command()).toMatch(/ --ignore-suspension$/);
  await press('Apply');
  await expect.poll(() => live('paused')).toBe('two');

  await follow('paused');
  await press('Resume');
  expect(await command()).toBe('davit resume paused');
  await press('Resume');
  await expect.poll(async () => (await davit.get('paused')).suspended).toBeNull();
  await expect.poll(() => text()).not.toContain('Suspended');
});

it('keeps an open dialog for suspending as it is when someone else suspends', async () => {
  await opened('contested', 'one');
  await press('Suspend');
  await succeeds(davit.suspend('contested'));
  await shows('Suspended: Davit writes to none');
  expect(await command()).toBe('davit suspend contested');
});

it('follows an operation that waits, and cancels it', async () => {
  const { id } = await davit.begin('stuck', declaring([deployment('stuck', { image: 'unpullable.invalid/app:2' })]));
  await page.goto('/resources/stuck');
  await follow('Davit is applying it now');
  await shows('Waiting for', `deployment.apps/stuck -n ${namespace}`, 'ImagePullBackOff');
  await isAccessible();
  await press('Cancel the apply');
  expect(await command()).toBe(`davit cancel ${id}`);
  await press('Cancel the apply');
  await shows('Apply of stuck\ncancelled');
});

it('deletes only after showing what is lost, and after the name is typed', async () => {
  await succeeds(davit.apply('doomed', declaring([configMap('doomed'), claim('doomed')], { wait: false })));
  await page.goto('/resources/doomed');
  await press('Delete');
  await press('Show the plan');
  await shows('Plan to delete doomed', 'This plan destroys data', 'Deletes 2 objects');
  await press('Apply this plan');
  expect(await command()).toBe(`davit delete doomed --plan ${operationInView()}`);
  await page.getByLabel('Type doomed to confirm').fill('doom');
  await page.keyboard.press('Enter');
  expect(await page.getByRole('button', { name: 'Delete', exact: true }).isDisabled()).toBe(true);
  await isAccessible();
  await page.getByLabel('Type doomed to confirm').fill('doomed');
  await page.keyboard.press('Enter');
  await shows('Delete of doomed\nsucceeded');
  expect(await live('doomed')).toBeUndefined();
  await follow('doomed');
  await shows('There is no such resource', '2 deleted');
});

it('shows commands that do the same in a terminal', async () => {
  await opened('kept', 'one');
  await press('Delete');
  await page.getByLabel('Only let go').check();
  const run = async (line: string) => commandIn(home).json(line.replace(/^davit /, ''));
  const { summary } = await run(await command());
  await press('Show the plan');
  await shows('1 to release');
  expect(summary).toEqual({ release: 1 });
  expect(await run(await text('.decision .command code'))).toMatchObject({ code: 0, summary });
  expect([await davit.get('kept'), await live('kept')]).toEqual([undefined, 'one']);
});
