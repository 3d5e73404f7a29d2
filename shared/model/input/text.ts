import { DavitError } from '../errors.ts';

/**
 * Decodes UTF-8, or UTF-16 with a byte-order mark. Any other encoding would be a guess, and a wrong guess changes
 * values.
 */
export function decodeText(bytes: Uint8Array, source: string): string {
  const encoding = encodingOf(bytes);
  const refusal = (cause: string) => new DavitError('InvalidRequest', `${source}: ${cause}. Save it as UTF-8.`);
  let text: string;
  try {
    text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    throw refusal(
      encoding === 'utf-8'
        ? 'is not valid UTF-8; it may be binary, or in an encoding such as Windows-1252'
        : 'starts as UTF-16 but is not valid UTF-16; it may be cut short, or joined to text in another encoding',
    );
  }
  if (text.includes('\0')) {
    throw refusal('holds NUL bytes; it may be binary, UTF-32, or UTF-16 without a byte-order mark');
  }
  return text;
}

function encodingOf([first, second]: Uint8Array): string {
  if (first === 0xff && second === 0xfe) return 'utf-16le';
  if (first === 0xfe && second === 0xff) return 'utf-16be';
  return 'utf-8';
}

/** Whether Go would decode the text: padded, with line breaks ignored. `Buffer` would skip invalid characters. */
export function isBase64(text: string): boolean {
  const joined = text.replace(/[\r\n]/g, '');
  return joined.length % 4 === 0 && /^[A-Za-z\d+/]*={0,2}$/.test(joined);
}
