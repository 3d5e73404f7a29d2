import { expect, test } from 'vitest';
import { compareTargets, isRebuilt } from '../../shared/model/target.ts';

const address = 'https://a.example.com';
const elsewhere = 'https://b.example.com';

test.for([
  [
    'one identity at two addresses',
    { id: '1', authority: 'x' },
    { id: '1', address: elsewhere, authority: 'y' },
    'same',
  ],
  ['two identities behind one certificate', { id: '1', authority: 'x' }, { id: '2', authority: 'x' }, 'different'],
  ['an unreadable identity at the same endpoint', { id: '1', authority: 'x' }, { authority: 'x' }, 'same'],
  ['an unreadable identity and nothing else', { id: '1' }, { evidence: { shop: '1' } }, 'unknown'],
  ['one authority at two addresses', { authority: 'x' }, { address: elsewhere, authority: 'x' }, 'unknown'],
  ['two authorities', { authority: 'x' }, { authority: 'y' }, 'different'],
  [
    'one namespace under a rotated authority',
    { authority: 'x', evidence: { shop: '1' } },
    { authority: 'y', evidence: { shop: '1' } },
    'same',
  ],
  ['two namespaces of one name', { evidence: { shop: '1' } }, { evidence: { shop: '2' } }, 'different'],
  [
    'a namespace made again at the same endpoint',
    { authority: 'x', evidence: { shop: '1' } },
    { authority: 'x', evidence: { shop: '2' } },
    'same',
  ],
])('%s', ([, one, other, expected]) => {
  const [a, b] = [
    { address, ...one },
    { address, ...other },
  ];
  expect([compareTargets(a, b), compareTargets(b, a)]).toEqual([expected, expected]);
});

test.for([
  [address, true],
  ['arn:aws:eks:eu-west-1:111122223333:cluster/prod', true],
  ['https://127.example.com', true],
  ['https://127.0.0.1:6443', false],
  ['https://127.8.0.2', false],
  ['https://LOCALHOST:6443', false],
  ['https://kind.localhost', false],
  ['https://[::1]:6443', false],
  ['https://[::ffff:127.0.0.1]', false],
  ['https://0.0.0.0:6443', false],
])('another target at %s counts as rebuilt: %s', ([same, rebuilt]) => {
  expect(isRebuilt({ id: '1', address: same }, { id: '2', address: same })).toBe(rebuilt);
  expect(isRebuilt({ id: '1', address: elsewhere }, { id: '2', address: same })).toBe(false);
});
