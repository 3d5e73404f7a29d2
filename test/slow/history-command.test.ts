import { expect, it } from 'vitest';
import { commandIn } from '../support/command.ts';
import { manifest, temporaryFolder } from '../support/davit.ts';
import { configMap, paths } from '../support/objects.ts';
import { succeeds } from '../support/outcomes.ts';
import { davitOnSchedule } from '../support/scheduled-stack.ts';

const { cluster, davit, history, minutesLater } = await davitOnSchedule();
const { run, json } = commandIn(temporaryFolder(), { DAVIT_URL: davit.stack.url, DAVIT_TOKEN: davit.stack.token });

it("tells a correction from a person's apply, and hides the checks that found nothing", async () => {
  const namespace = await cluster.namespace();
  await succeeds(davit.apply('checked', manifest([configMap('a')], { namespace, drift: 'correct' })));
  const finished = async () => (await history('checked')).filter(({ finishedAt }) => finishedAt);
  await minutesLater(1);
  await minutesLater(60);
  await expect.poll(finished).toHaveLength(2);
  await cluster.patch(paths.configMap(namespace, 'a'), { data: { key: 'edited' } });
  await minutesLater(60);
  await expect.poll(finished).toHaveLength(4);

  const actionsIn = ({ stdout }) => stdout.match(/\w+(?= +succeeded)/g);
  const shown = await run('history checked');
  expect(actionsIn(shown)).toEqual(['correction', 'check', 'apply']);
  expect(shown.stderr).toContain('Not shown: 1 scheduled check that found no drift. Use --all');
  expect(actionsIn(await run('history checked --all'))).toEqual(['correction', 'check', 'check', 'apply']);
  expect((await json('history checked')).items).toHaveLength(4);
});
