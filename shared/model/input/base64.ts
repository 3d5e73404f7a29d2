/** As Go decodes it: padded, and with line breaks ignored. `Buffer` would skip whatever it does not understand. */
export function isBase64(text: string): boolean {
  const joined = text.replace(/[\r\n]/g, '');
  return joined.length % 4 === 0 && /^[A-Za-z\d+/]*={0,2}$/.test(joined);
}
