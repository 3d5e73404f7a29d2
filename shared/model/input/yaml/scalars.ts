import { isUtf8 } from 'node:buffer';
import { isBase64 } from '../text.ts';
import { int64, plainScalar, type Scalar } from './plain-scalar.ts';

export function shortTag(tag: string): string {
  return tag.replace(/^!<tag:yaml\.org,2002:(.*)>$/, '!!$1');
}

/** Undefined if the text is not what its tag says. Tags that Go does not know leave the text as it is. */
export function taggedScalar(tag: string, text: string): Scalar | undefined {
  const value = plainScalar(text);
  switch (tag) {
    case '!!null':
      return value === null ? value : undefined;
    case '!!bool':
      return typeof value === 'boolean' ? value : undefined;
    case '!!int':
      return typeof value === 'bigint' ? value : undefined;
    case '!!float':
      return typeof value === 'bigint' || typeof value === 'number' ? Number(value) : undefined;
    case '!!timestamp':
      return /^\d{4}-\d\d?-\d\d?(?:$|[Tt ])/.test(text) ? text : undefined;
    case '!!binary':
      return binaryText(text);
    default:
      return text;
  }
}

function binaryText(text: string): string | undefined {
  if (!isBase64(text)) return undefined;
  const bytes = Buffer.from(text, 'base64');
  return isUtf8(bytes) ? bytes.toString() : undefined;
}

/** Undefined for what JSON cannot hold. The result is what kubectl's JSON would be read back as. */
export function jsonScalar(scalar: Scalar): Scalar | undefined {
  if (typeof scalar !== 'bigint' && typeof scalar !== 'number') return scalar;
  const number = Number(scalar);
  if (!Number.isFinite(number)) return undefined;
  if (Math.abs(number) <= Number.MAX_SAFE_INTEGER) return number === 0 ? 0 : number;
  if (typeof scalar === 'bigint' && scalar < int64) return scalar;
  return Math.abs(number) < 1e21 ? BigInt(String(number)) : number;
}

export function keyText(scalar: NonNullable<Scalar>): string {
  if (typeof scalar !== 'number') return String(scalar);
  // kubectl prints a float key with the fewest digits that identify it in 32 bits, in Go's %g format.
  const single = Math.fround(scalar);
  if (Number.isNaN(single)) return '.nan';
  if (!Number.isFinite(single)) return single > 0 ? '.inf' : '-.inf';
  if (Object.is(single, -0)) return '-0';
  let digits = 1;
  while (Math.fround(Number(single.toPrecision(digits))) !== single) digits++;
  const shortest = Number(single.toPrecision(digits));
  const plain = shortest === 0 || (Math.abs(shortest) >= 1e-4 && Math.abs(shortest) < 1e6);
  return plain ? String(shortest) : shortest.toExponential().replace(/(?<=e[-+])\d$/, '0$&');
}
