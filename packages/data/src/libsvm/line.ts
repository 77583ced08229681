import { InputError } from '#api';
import { POINT, isMissing, parseNumber, quote } from '#cells';
import { DROP, isDroppable } from '../cell.js';
import { readNumber } from '../read-number.js';

const TAB = 9;
const SPACE = 32;
const HASH = 35;
const DOT = 46;
const ZERO = 48;
const COLON = 58;
export const MAX_INDEX = 0x7fffffff;

/** Parses `label qid:7 index:value index:value # comment`, and holds the result until the next line. */
export class LineParser {
  readonly label = new Float64Array(1);
  /** As in the file, but rising. */
  indices = new Uint32Array(64);
  values = new Float64Array(64);
  count = 0;
  /** What a row to drop has no value for. */
  readonly lacking: string[] = [];
  private path = '';
  private line = 0;

  constructor(
    private readonly labelled: boolean,
    private readonly dropMissing: boolean,
    private readonly gaps = false,
  ) {}

  /** Returns false for a row to drop. */
  parse(path: string, bytes: Buffer, { start, end, line }: { start: number; end: number; line: number }): boolean {
    this.path = path;
    this.line = line;
    this.count = 0;
    if (this.lacking.length > 0) this.lacking.length = 0;
    this.reserve((end - start) >> 1);
    const { indices, values } = this;
    let rising = true;
    let at = skipSpaces(bytes, start, end);
    const labelEnd = tokenEnd(bytes, at, end);
    const hasLabel = !holdsColon(bytes, at, labelEnd);
    if (this.labelled) this.readValue(bytes, at, hasLabel ? labelEnd : at, this.label, 0, -1);
    if (hasLabel) at = labelEnd;

    for (at = skipSpaces(bytes, at, end); at < end && bytes[at] !== HASH; at = skipSpaces(bytes, at, end)) {
      const first = at;
      let index = 0;
      for (let digit; at < end && (digit = bytes[at]! - ZERO) >= 0 && digit <= 9; at++) index = index * 10 + digit;
      if (at === first || at === end || bytes[at] !== COLON || index > MAX_INDEX) {
        at = tokenEnd(bytes, at, end);
        this.acceptOther(bytes.toString('utf8', first, at));
        continue;
      }
      const { count } = this;
      const valueAt = at + 1;
      at = readNumber(bytes, valueAt, end, DOT, values, count);
      if ((at < end && bytes[at] !== SPACE) || Number.isNaN(values[count])) {
        at = tokenEnd(bytes, at, end);
        this.readValue(bytes, valueAt, at, values, count, index);
      }
      if (count > 0 && index <= indices[count - 1]!) rising = false;
      indices[this.count++] = index;
    }
    if (!rising) this.sort();
    return this.lacking.length === 0;
  }

  refuse(problem: string, what = ''): InputError {
    return new InputError(`${this.path}, line ${this.line}${what}: ${problem}`);
  }

  /** The label has the index -1. */
  private readValue(bytes: Buffer, start: number, end: number, into: Float64Array, to: number, index: number): void {
    if (readNumber(bytes, start, end, DOT, into, to) === end && !Number.isNaN(into[to])) return;
    const text = bytes.toString('utf8', start, end);
    const hasComma = text.includes(',');
    into[to] = hasComma ? NaN : parseNumber(text, POINT);
    const isGap = this.gaps && isMissing(text);
    if (!Number.isNaN(into[to]) || (isGap && index >= 0)) return;
    if (isGap || (this.dropMissing && !hasComma && isDroppable(text))) {
      this.lacking.push(index < 0 ? 'label' : `#${index}`);
      return;
    }
    let problem = `${quote(text)} is not a number; correct it, or ${DROP}`;
    if (isMissing(text)) problem = `the value is missing; fill it in, or ${DROP}`;
    if (hasComma)
      problem = `${quote(text)} is not one number; use a decimal point, one label, and spaces between entries`;
    throw this.refuse(problem, index < 0 ? ', label' : `, index ${index}`);
  }

  private acceptOther(token: string): void {
    if (/^qid:\S+$/i.test(token)) return;
    if (/^\d+:/.test(token))
      throw this.refuse(`the index of ${quote(token)} is above ${MAX_INDEX}; number the features anew`);
    throw this.refuse(`${quote(token)} is not index:value; correct it, or start the line with # if it is no data`);
  }

  private sort(): void {
    const { indices, values, count } = this;
    const entries = Array.from({ length: count }, (_, i) => [indices[i]!, values[i]!] as const);
    for (const [i, [index, value]] of entries.sort((a, b) => a[0] - b[0]).entries()) {
      if (i > 0 && index === indices[i - 1]) throw this.refuse(`index ${index} appears twice; keep one`);
      [indices[i], values[i]] = [index, value];
    }
  }

  private reserve(count: number): void {
    if (count < this.indices.length) return;
    this.indices = new Uint32Array(2 * count);
    this.values = new Float64Array(2 * count);
  }
}

function skipSpaces(bytes: Buffer, from: number, end: number): number {
  let at = from;
  while (at < end && (bytes[at] === SPACE || bytes[at] === TAB)) at++;
  return at;
}

function tokenEnd(bytes: Buffer, from: number, end: number): number {
  let at = from;
  while (at < end && bytes[at] !== SPACE && bytes[at] !== TAB && bytes[at] !== HASH) at++;
  return at;
}

function holdsColon(bytes: Buffer, start: number, end: number): boolean {
  for (let at = start; at < end; at++) if (bytes[at] === COLON) return true;
  return false;
}
