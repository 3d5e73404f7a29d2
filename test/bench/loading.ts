import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import * as z from 'zod';
import { loadTemplate } from '../../infra/local/template/template.ts';
import { program } from '../support/command.ts';
import { median, report, seconds, versus } from './measuring.ts';

/** Whole processes, each in turn with one that loads an empty module. A function's time includes its init phase. */
export async function loading(): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), 'davit-bench-'));
  const empty = join(folder, 'empty.mjs');
  writeFileSync(empty, '');
  const functions = loadTemplate('dist/stack').resources('AWS::Lambda::Function', z.looseObject({}));
  const emptyTable = createServer((request, response) => request.resume().on('end', () => response.end('{}')));
  await once(emptyTable.listen(0, '127.0.0.1'), 'listening');
  const env = Object.assign(
    {
      AWS_REGION: 'us-east-1',
      AWS_ENDPOINT_URL: `http://127.0.0.1:${emptyTable.address().port}`,
      AWS_ACCESS_KEY_ID: 'bench',
      AWS_SECRET_ACCESS_KEY: 'bench',
      AWS_EC2_METADATA_DISABLED: 'true',
    },
    ...functions.map(({ properties }) => properties.Environment.Variables),
  );
  const time = (args: string[]) => seconds(() => promisify(execFile)(process.execPath, args, { env }));

  async function compare(label: string, args: string[], most: number) {
    const [ours, bare] = [[], []];
    for (let run = 0; run < 15; run++) {
      ours.push(await time(args));
      bare.push(await time([empty]));
    }
    report(`${label} / an empty module`, median(ours) / median(bare), {
      most,
      detail: versus(median(ours), median(bare)),
    });
  }
  for (const name of readdirSync('dist/functions'))
    await compare(`Loading ${name}`, [`dist/functions/${name}/index.mjs`], 8);
  await compare('davit --version', [program, '--version'], 3);
  emptyTable.close();
  rmSync(folder, { recursive: true });
}
