import { expect, it, onTestFinished, vi } from 'vitest';
import { createProgram } from '../../cli/program.ts';
import { withNextStep } from '../../cli/usage-hints.ts';

/** What the program says of a command line, with its arguments and flags but none of its actions. */
async function said(line: string): Promise<string> {
  const stderr = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
  onTestFinished(() => stderr.mockRestore());
  const program = createProgram(false);
  for (const command of program.commands) command.action(() => {});
  return program.parseAsync(line.split(' '), { from: 'user' }).then(
    () => stderr.mock.calls.join(''),
    ({ message }) => withNextStep(message.replace(/^error: /, '')),
  );
}

it.each([
  ['destroy -auto-approve', 'davit delete NAME'],
  ['uninstall web', 'davit delete NAME'],
  ['upgrade --install web', 'davit apply NAME -f FILE'],
  ['diff -f a.yaml', 'davit plan NAME'],
  ['diff web -f a.yaml', 'davit plan NAME -f FILE'],
  ['diff web -k overlay', 'davit plan NAME -f FILE'],
  ['diff web', 'davit plan NAME -f FILE'],
  ['pause web', 'davit suspend NAME'],
  ['undo web', 'davit rollback NAME'],
  ['rollout undo deployment/web', 'davit rollback NAME'],
  ['rollback web 3', '--to 3'],
  ['rollback web --to-revision=3', '--to N'],
  ['rollback web --plan web.1', 'davit apply NAME --plan ID'],
  ['apply web --protect', '--options'],
  ['plan web --out=tfplan', '--plan ID'],
  ['state rm web', '--retain'],
  ['taint web', '--replace'],
  ['aply web', 'Did you mean apply?'],
  ['apply web -auto-approve', '--yes'],
  ['apply web --dry-run=server', 'davit plan NAME'],
  ['apply web --context prod', 'use -c'],
  ['apply -f a.yaml', 'Name the resource'],
  ['plan web -destroy', '--delete'],
  ['get web -o yaml', '--json'],
  ['delete deployment web', 'not a kind and a name'],
])('answers "davit %s" with what to type', async (line, hint) => {
  expect(await said(line)).toContain(hint);
});

it.each([
  ['apply web -n a --namespace=b', '-n (--namespace) is given twice, and only the last value, "b", is used.'],
  ['delete web --timeout 1m --timeout 2m --timeout 3m', '--timeout is given 3 times'],
  ['--data a list --data b', '--data is given twice'],
  ['serve --kubeconfig a --kubeconfig b', '--kubeconfig is given twice'],
])('warns of the value that is lost in "davit %s"', async (line, warning) => {
  expect(await said(line)).toContain(warning);
});

it('says nothing of flags that may be repeated', async () => {
  expect(await said('apply web -f a -f b --replace a --replace b -y -y -c a')).toBe('');
});
