import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { decodeText } from '../../shared/model/input/text.ts';

const utf16 = (text: string) => Buffer.from(text, 'utf16le');

describe('decodeText', () => {
  it.each<[string, (text: string) => Uint8Array]>([
    ['UTF-8', (text) => Buffer.from(text)],
    ['UTF-8 with a byte-order mark', (text) => Buffer.from(`\uFEFF${text}`)],
    ['UTF-16 LE', (text) => utf16(`\uFEFF${text}`)],
    ['UTF-16 BE', (text) => utf16(`\uFEFF${text}`).swap16()],
  ])('reads any text saved as %s', (_name, save) => {
    fc.assert(
      fc.property(fc.string({ unit: 'grapheme' }), (text) => {
        expect(decodeText(save(text), 'app.yaml')).toBe(text);
      }),
      { seed: 1 },
    );
  });

  it.each([
    ['Windows-1252', Buffer.from('a: café\n', 'latin1'), 'not valid UTF-8'],
    ['UTF-16 without a mark', utf16('a: 1'), 'NUL bytes'],
    ['UTF-32', Buffer.from([0xff, 0xfe, 0, 0, 0x61, 0, 0, 0]), 'NUL bytes'],
    ['UTF-16 that is cut short', utf16('\uFEFFa: 1').subarray(0, -1), 'not valid UTF-16'],
    ['half a surrogate pair', utf16('\uFEFFa: \uD83D\n'), 'not valid UTF-16'],
  ])('refuses %s, naming the file and the fix', (_name, bytes, cause) => {
    const message = expect.stringMatching(new RegExp(`^app.yaml: .*${cause}.*Save it as UTF-8`));
    expect(() => decodeText(bytes, 'app.yaml')).toThrow(expect.objectContaining({ code: 'InvalidRequest', message }));
  });
});
