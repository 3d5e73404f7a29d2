/** Here every integer is a `bigint` and every `number` a float, because the two make different keys. */
export type Scalar = null | boolean | bigint | number | string;

const spellings = (value: Scalar, words: string) => words.split(' ').map((word) => [word, value] as const);
const words = new Map<string, Scalar>([
  ['', null],
  ...spellings(null, '~ null Null NULL'),
  ...spellings(true, 'y Y yes Yes YES on On ON true True TRUE'),
  ...spellings(false, 'n N no No NO off Off OFF false False FALSE'),
  ...spellings(Number.NaN, '.nan .NaN .NAN'),
  ...spellings(Number.POSITIVE_INFINITY, '.inf .Inf .INF +.inf +.Inf +.INF'),
  ...spellings(Number.NEGATIVE_INFINITY, '-.inf -.Inf -.INF'),
]);

export const int64 = 2n ** 63n;
const integer = /^([-+]?)(?:(0|[1-9]\d{0,19})|(0x[\da-f]+|0b[01]+|0o[0-7]+)|0([0-7]+))$/i;
const float = /^[-+]?(?:\.\d+|\d+(?:\.\d*)?)(?:e[-+]?\d+)?$/i;
const fraction = /^\.(?!.*_(?!\d))\d[\d_]*(?:e[-+]?\d[\d_]*)?$/i;

/** What Go's YAML library makes of text without quotes or a tag. */
export function plainScalar(text: string): Scalar {
  const word = text.length <= 5 ? words.get(text) : undefined;
  if (word !== undefined) return word;
  if (!/^[-+\d]/.test(text) && !fraction.test(text)) return text;
  const digits = text.replaceAll('_', '');
  return integerOf(digits) ?? (float.test(digits) && Number.isFinite(Number(digits)) ? Number(digits) : text);
}

function integerOf(digits: string): bigint | undefined {
  // Go also takes the sign of a binary number after its prefix.
  const [, sign, decimal, prefixed, octal] = integer.exec(digits.replace(/^0b([-+])/, '$10b')) ?? [];
  if (sign === undefined) return undefined;
  const size = BigInt(decimal ?? prefixed ?? `0o${octal}`);
  const value = sign === '-' ? -size : size;
  return value >= -int64 && value < (sign === '' ? 2n * int64 : int64) ? value : undefined;
}
