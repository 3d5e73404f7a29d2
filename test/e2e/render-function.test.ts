import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, inject, test, vi } from 'vitest';
import { invokeRenderer } from '../../functions/wiring/renderer.ts';
import { builtTemplate, functionIn } from '../support/assembly.ts';
import { sharedCluster } from '../support/davit.ts';
import { printed, printing, renderRequest } from '../support/render.ts';

const cluster = sharedCluster();
const { aws, dataDir } = inject('davit');
const invoke = (files, more = {}) => invokeRenderer(renderRequest(cluster, files, more), AbortSignal.timeout(60_000));

beforeEach(() => {
  vi.stubEnv('AWS_ENDPOINT_URL', aws.endpoint);
  vi.stubEnv('AWS_REGION', aws.region);
  vi.stubEnv('AWS_ACCESS_KEY_ID', aws.accessKeyId);
  vi.stubEnv('AWS_SECRET_ACCESS_KEY', aws.secretAccessKey);
  vi.stubEnv('DAVIT_RENDERER', `Davit-${functionIn(builtTemplate(), 'render').id}`);
});
afterEach(() => vi.unstubAllEnvs());

test("the stack's function finds helm and renders a chart", async () => {
  const result = await invoke({ 'templates/a.yaml': printing({ size: '.Values.size' }) }, { values: { size: 3 } });
  expect(printed(result)).toEqual({ size: 3 });
});

test("a chart's failure reaches Plan, and not the function's log", async () => {
  const setSensitive = [{ name: 'password', value: 'planted-password' }];
  await expect(invoke({ 'templates/a.yaml': '{{ fail .Values.password }}' }, { setSensitive })).rejects.toMatchObject({
    code: 'InvalidRequest',
    message: expect.stringContaining('shop/templates/a.yaml:1'),
  });
  const log = () => readFileSync(join(dataDir, 'logs/render.log'), 'utf8');
  await expect.poll(log).toContain('"code":"InvalidRequest"');
  expect(log()).not.toContain('planted-password');
});

test('a request that Lambda would refuse for its size says so', async () => {
  const values = { noise: randomBytes(5_000_000).toString('base64') };
  await expect(invoke({}, { values })).rejects.toMatchObject({
    code: 'ServiceLimitExceeded',
    message: expect.stringContaining("over Lambda's limit of 6 MB for a request"),
  });
});

test('a function that crashes, is gone or was never deployed is named as the cause', async () => {
  await expect(invoke({}, { archive: undefined })).rejects.toThrow('renders charts crashed (TypeError)');
  vi.stubEnv('DAVIT_RENDERER', 'gone');
  await expect(invoke({})).rejects.toThrow('Lambda refused to run the function that renders charts (ResourceNotFound');
  vi.stubEnv('DAVIT_RENDERER', undefined);
  await expect(invoke({})).rejects.toThrow('Set helm: true on the Davit construct');
});
