import { expect, test } from 'vitest';
import { maskProperties } from '../../shared/providers/helm/mask.ts';

const inSecret = ['planted-one', 'with,comma', 'cGFkZA==', '987654321', '5432'];
const data = Object.fromEntries(inSecret.map((value, index) => [index, btoa(value)]));
const render = {
  secrets: [],
  hooks: [],
  objects: [{ apiVersion: 'v1', kind: 'Secret', metadata: { name: 'a' }, data }],
};
const shown = (properties) => maskProperties({ chart: 'demo', ...properties }, render);

test('a value that reaches a Secret is masked if the chart trims it, takes it in base64, or prints it from a number', () => {
  const hidden = { trimmed: 'planted-one\n', encoded: btoa('planted-one'), number: 987654321 };
  const others = { port: 5432, text: 'nothing-secret', count: 1234567, on: true, none: null, empty: '' };
  const expected = { ...others, trimmed: '(sensitive)', encoded: '(sensitive)', number: '(sensitive)' };
  expect(shown({ values: { ...hidden, ...others } }).values).toEqual(expected);
  expect(JSON.parse(shown({ values: [JSON.stringify({ ...hidden, ...others })] }).values[0])).toEqual(expected);
});

test.each([
  ['admin,password=planted-one', 'admin,password=(sensitive)'],
  ['planted-one,user=admin', '(sensitive),user=admin'],
  ['1,a=with\\,comma,b=cGFkZA==,c=2', '1,a=(sensitive),b=(sensitive),c=2'],
  ['{open,planted-one},list={planted-one}', '{open,(sensitive)},list={(sensitive)}'],
  ['a,b=c', 'a,b=c'],
])('in the setting %s, each value that reaches a Secret is masked', (value, expected) => {
  expect(shown({ set: [{ name: 'key', value }] }).set).toEqual([{ name: 'key', value: expected }]);
});
