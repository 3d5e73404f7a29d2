import fc from 'fast-check';
import { expect, it } from 'vitest';
import { Masker } from '../../shared/model/sensitive.ts';

const base64 = (text: string) => Buffer.from(text).toString('base64');
const secrets = fc.string({ minLength: 8, maxLength: 40, unit: 'grapheme' }).filter((text) => text.trim() === text);

it('masks a secret in any text, plain, escaped or in base64 at any offset', () => {
  const property = fc.property(secrets, fc.string(), fc.string(), (secret, before, after) => {
    const masker = new Masker([secret]);
    const text = before + secret + after;
    expect(masker.text(text)).not.toContain(secret);
    expect(masker.text(JSON.stringify(text))).toContain('(sensitive)');
    expect(masker.text(`key: ${base64(text)}`)).toBe('key: (sensitive)');
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

it('masks keys, numbers and the indented lines of a secret, and leaves the rest', () => {
  const key = 'first line of a private key\nsecond line of that key';
  const masker = new Masker(['123456', 'hunter2', key]);
  const file = `key: |\n  ${key.replace('\n', '\n  ')}`;
  expect(masker.value({ hunter2: [123456, 1234567, null], file, other: 'hunter' })).toEqual({
    '(sensitive)': ['(sensitive)', 1234567, null],
    file: 'key: |\n  (sensitive)\n  (sensitive)',
    other: 'hunter',
  });
});

it('tells nothing of a secret from a part of it, and masks a very short one only where it is the whole value', () => {
  const masker = new Masker(['correct-horse-battery', 'ab']);
  expect(['correct-horse-batter', 'ab', 'about'].map((text) => masker.text(text))).toEqual([
    'correct-horse-batter',
    '(sensitive)',
    'about',
  ]);
});
