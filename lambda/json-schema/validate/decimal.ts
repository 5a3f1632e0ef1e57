/** Arithmetic on numbers as they were written, which a double would round. */
import type { ExactNumber } from '../../core/json';

export type Numeric = number | ExactNumber;

/** `sign × digits × 10^exponent`, with no zero at either end of `digits`, so that equal numbers look alike. */
interface Decimal {
  readonly sign: number;
  readonly digits: string;
  readonly exponent: number;
}

function toDecimal(value: Numeric): Decimal {
  const [mantissa = '', power = '0'] = String(value).split(/e/i);
  const [whole = '', fraction = ''] = mantissa.replace('-', '').split('.');
  const all = whole + fraction;
  const start = all.search(/[1-9]/);
  if (start === -1) return { sign: 0, digits: '', exponent: 0 };
  let end = all.length;
  while (all[end - 1] === '0') end--;
  const exponent = Number(power) + whole.length - end;
  return { sign: mantissa.startsWith('-') ? -1 : 1, digits: all.slice(start, end), exponent };
}

/** Negative, zero or positive, as `a` is less than, equal to or greater than `b`. */
export function compare(a: Numeric, b: Numeric): number {
  if (typeof a === 'number' && typeof b === 'number') return a - b;
  const [x, y] = [toDecimal(a), toDecimal(b)];
  if (x.sign !== y.sign) return x.sign - y.sign;
  const magnitude = x.digits.length + x.exponent - (y.digits.length + y.exponent);
  return x.sign * (magnitude || Number(x.digits > y.digits) - Number(x.digits < y.digits));
}

export function isInteger(value: Numeric): boolean {
  return toDecimal(value).exponent >= 0;
}

export function isMultiple(value: Numeric, divisor: Numeric): boolean {
  const [x, y] = [toDecimal(value), toDecimal(divisor)];
  if (x.sign === 0) return true;
  if (y.sign === 0 || !(x.exponent >= y.exponent)) return false;
  // More powers of ten than the divisor has factors of two or five can't change the answer.
  const shift = Math.min(x.exponent - y.exponent || 0, 4 * y.digits.length);
  return (BigInt(x.digits) * 10n ** BigInt(shift)) % BigInt(y.digits) === 0n;
}

/** The same text for equal numbers. */
export function canonicalNumber(value: Numeric): string {
  const { sign, digits, exponent } = toDecimal(value);
  return `${sign < 0 ? '-' : ''}${digits}e${exponent}`;
}
