import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { dump } from 'js-yaml';
import { beforeAll, describe, expect, it } from 'vitest';
import which from 'which';
import { ownDavitOnSharedCluster, temporaryFolder } from '../support/davit.ts';
import { manifestExample, readPage } from '../support/manual.ts';
import { configMap, paths } from '../support/objects.ts';
import { shellOn, slowPages } from '../support/transcripts.ts';

const { cluster, davit } = await ownDavitOnSharedCluster();
const { run, shownBy, showsWhatHappens } = shellOn(davit.stack);
const namespace = await cluster.namespace();

describe('the output shown is real', () => {
  beforeAll(() => shownBy(`davit apply hello -f ${manifestExample}`).then(() => {}));
  it.for(slowPages)('in %s', showsWhatHappens);
});

/** Stands in for GitHub's command, with a file for each pull request. */
const gh = `#!/bin/sh
case "$1 $2 $4" in
  'pr comment --body-file') jq -Rs --arg login "$LOGIN" '{ author: { login: $login }, body: . }' "$5" >> "pr-$3.json" ;;
  'pr view --json') touch "pr-$3.json"; jq -s "{ $5: . }" "pr-$3.json" | jq -r "$7" ;;
  *) exit 64 ;;
esac
`;

describe.runIf(which.sync('jq', { nothrow: true }))("the CI guide's scripts", () => {
  const [planScript, mergeScript] = readPage('docs/guides/ci.md').bodiesIn('sh');
  const checkout = temporaryFolder();
  const PATH = [checkout, dirname(cluster.bin.kubectl), process.env.PATH].join(delimiter);
  const job = (script: string, PR: string, LOGIN = 'github-actions') => run(script, { PATH, PR, LOGIN }, checkout);
  const live = async () => (await cluster.get(paths.configMap(namespace, 'shop')))?.data.key;
  const refusal = (text: string) => ({ code: 1, stderr: expect.stringContaining(text) });

  async function commit(value: string | number) {
    writeFileSync(join(checkout, 'overlays/prod/shop.yaml'), dump(configMap('shop', { key: value })));
    const git = `git -c user.name=Ada -c user.email=ada@example.com -c commit.gpgsign=false`;
    expect(await job(`git init -q && git add overlays && ${git} commit -qm 'Set ${value}'`, '')).toMatchObject({
      code: 0,
    });
  }

  beforeAll(() => {
    writeFileSync(join(checkout, 'gh'), gh, { mode: 0o755 });
    mkdirSync(join(checkout, 'overlays/prod'), { recursive: true });
    writeFileSync(join(checkout, 'overlays/prod/kustomization.yaml'), dump({ namespace, resources: ['shop.yaml'] }));
  });

  it("post the plan, and apply it with the commit's subject, whatever others have posted", async () => {
    await commit('first');
    expect(await job(planScript, '1')).toMatchObject({ code: 0 });
    const [, plan] = /davit-plan: (\S+)/.exec(readFileSync(join(checkout, 'pr-1.json'), 'utf8'));
    await job(planScript, '1', 'stranger');
    expect(await live()).toBeUndefined();

    expect(await job(mergeScript, '1')).toMatchObject({ code: 0 });
    expect(await live()).toBe('first');
    const [applied] = (await davit.request('GET', '/v1/resources/shop/operations')).body.items;
    expect(applied).toMatchObject({ approvedPlan: plan, revisionMessage: expect.stringMatching(/^\w{7,} Set first$/) });
    expect((await davit.get('shop')).options).toMatchObject({ onFailure: 'rollback' });
  });

  it('apply nothing without a plan, or with the plan of other files', async () => {
    await commit('reviewed');
    expect(await job(mergeScript, '2')).toMatchObject(refusal('It is empty'));
    await job(planScript, '2');
    await commit('merged');
    expect(await job(mergeScript, '2')).toMatchObject(refusal('was made from other files'));
    expect(await live()).toBe('first');
  });

  it('refuse a stale plan, and apply the next', async () => {
    await job(planScript, '3');
    await cluster.patch(paths.configMap(namespace, 'shop'), { data: { key: 'hot fix' } });
    expect(await job(mergeScript, '3')).toMatchObject(refusal('is stale'));
    expect(await live()).toBe('hot fix');

    await job(planScript, '3');
    expect(await job(mergeScript, '3')).toMatchObject({ code: 0 });
    expect(await live()).toBe('merged');
  });

  it('post a plan that fails, and fail both jobs', async () => {
    await commit(7);
    expect(await job(planScript, '4')).toMatchObject({ code: 1 });
    expect(readFileSync(join(checkout, 'pr-4.json'), 'utf8')).toContain('InvalidRequest');
    expect(await job(mergeScript, '4')).toMatchObject(refusal('failed, so it cannot be applied'));
  });
});
