const LF = 10;
/** Stands for a line feed within a name. UTF-8 never has this byte. */
const INNER_LF = 0xff;
const ZERO = 48;
const MAX_DIGITS = 9;
const DIGITS = Buffer.alloc(MAX_DIGITS);
/** The largest that `addWhole` takes. */
export const MAX_WHOLE = 999_999_999;

/**
 * Numbers names from 0, in the order in which they first come. It works on their UTF-8 bytes, so that millions of
 * names need no strings. A packed list is those bytes with a line feed after each name.
 */
export class NameIndex {
  private bytes = Buffer.alloc(1024);
  private starts = new Uint32Array(64);
  /** Pairs of a hash and a number plus 1, found by linear probing. At most half are taken. */
  private slots = new Int32Array(256);
  private count = 0;
  private scratch = Buffer.alloc(0);

  /** The names of a packed list. */
  static unpack(packed: Uint8Array): string[] {
    const bytes = Buffer.from(packed.buffer, packed.byteOffset, packed.length);
    if (!bytes.includes(INNER_LF)) return bytes.toString().split('\n').slice(0, -1);
    const names = bytes.toString('latin1').split('\n').slice(0, -1);
    return names.map((name) => Buffer.from(name.replaceAll('\xff', '\n'), 'latin1').toString());
  }

  get size(): number {
    return this.count;
  }

  /** The number of a name. */
  add(name: string): number {
    if (this.scratch.length < 3 * name.length) this.scratch = Buffer.alloc(6 * name.length);
    const { scratch } = this;
    let length = 0;
    while (length < name.length && name.charCodeAt(length) < 128) scratch[length] = name.charCodeAt(length++);
    if (length < name.length) length = scratch.write(name);
    for (let i = 0; i < length; i++) if (scratch[i] === LF) scratch[i] = INNER_LF;
    return this.addBytes(scratch, 0, length);
  }

  /** The number of a name that is a whole number, as JavaScript writes it. */
  addWhole(value: number): number {
    const { slots } = this;
    const mask = slots.length - 2;
    let slot = spread(value) & mask;
    for (; slots[slot + 1] !== 0; slot = (slot + 2) & mask) if (slots[slot] === value) return slots[slot + 1]! - 1;
    let start = MAX_DIGITS;
    for (let rest = value; rest > 0 || start === MAX_DIGITS; rest = (rest / 10) | 0)
      DIGITS[--start] = ZERO + (rest % 10);
    return this.insert(slot, value, DIGITS, start, MAX_DIGITS) - 1;
  }

  /** The bytes must hold no line feed. */
  addBytes(source: Uint8Array, start: number, end: number): number {
    const hash = hashOf(source, start, end);
    const slot = this.probe(hash, source, start, end);
    return (this.slots[slot + 1] || this.insert(slot, hash, source, start, end)) - 1;
  }

  /** The number of each name of a packed list. */
  addAll(packed: Uint8Array): Int32Array {
    return mapNames(packed, (start, end) => this.addBytes(packed, start, end));
  }

  /** Like `addAll`, but gives -1 for a new name. */
  findAll(packed: Uint8Array): Int32Array {
    return mapNames(packed, (start, end) => {
      return this.slots[this.probe(hashOf(packed, start, end), packed, start, end) + 1]! - 1;
    });
  }

  pack(): Uint8Array {
    return new Uint8Array(this.bytes.subarray(0, this.starts[this.count]));
  }

  private probe(hash: number, source: Uint8Array, start: number, end: number): number {
    const { slots, bytes, starts } = this;
    const mask = slots.length - 2;
    for (let slot = spread(hash) & mask; ; slot = (slot + 2) & mask) {
      const taken = slots[slot + 1]!;
      if (taken === 0) return slot;
      if (slots[slot] !== hash) continue;
      if (hash >= 0) return slot;
      let at = starts[taken - 1]!;
      let i = start;
      for (; i < end && bytes[at] === source[i]; i++) at++;
      if (i === end && bytes[at] === LF) return slot;
    }
  }

  private insert(slot: number, hash: number, source: Uint8Array, start: number, end: number): number {
    let at = this.starts[this.count]!;
    const needed = at + end - start + 1;
    if (needed > this.bytes.length) this.bytes = Buffer.concat([this.bytes], 2 * needed);
    for (let i = start; i < end; i++) this.bytes[at++] = source[i]!;
    this.bytes[at] = LF;
    this.starts[++this.count] = needed;
    this.slots[slot] = hash;
    this.slots[slot + 1] = this.count;
    if (this.count + 1 === this.starts.length) this.grow();
    return this.count;
  }

  private grow(): void {
    const { starts, slots: old } = this;
    this.starts = new Uint32Array(2 * starts.length);
    this.starts.set(starts);
    const slots = (this.slots = new Int32Array(2 * old.length));
    const mask = slots.length - 2;
    for (let from = 0; from < old.length; from += 2) {
      if (old[from + 1] === 0) continue;
      let slot = spread(old[from]!) & mask;
      while (slots[slot + 1] !== 0) slot = (slot + 2) & mask;
      slots[slot] = old[from]!;
      slots[slot + 1] = old[from + 1]!;
    }
  }
}

/** The value of a short whole number with no leading zero, or else -1. */
export function wholeOf(source: Uint8Array, start: number, end: number): number {
  if (end === start || end - start > MAX_DIGITS || (source[start] === ZERO && end - start > 1)) return -1;
  let value = 0;
  for (let i = start; i < end; i++) {
    const digit = source[i]! - ZERO;
    if (digit < 0 || digit > 9) return -1;
    value = value * 10 + digit;
  }
  return value;
}

/** A short whole number is its own hash, which spares comparing its bytes. Any other name's is negative (FNV-1a). */
function hashOf(source: Uint8Array, start: number, end: number): number {
  const whole = wholeOf(source, start, end);
  if (whole >= 0) return whole;
  let hash = 0x811c9dc5 | 0;
  for (let i = start; i < end; i++) hash = Math.imul(hash ^ source[i]!, 0x01000193);
  return hash | (1 << 31);
}

function spread(hash: number): number {
  const mixed = Math.imul(hash, 0x9e3779b1);
  return mixed ^ (mixed >>> 15);
}

function mapNames(packed: Uint8Array, numberOf: (start: number, end: number) => number): Int32Array {
  let count = 0;
  for (let i = 0; i < packed.length; i++) if (packed[i] === LF) count++;
  const numbers = new Int32Array(count);
  for (let i = 0, start = 0, name = 0; i < packed.length; i++) {
    if (packed[i] !== LF) continue;
    numbers[name++] = numberOf(start, i);
    start = i + 1;
  }
  return numbers;
}
