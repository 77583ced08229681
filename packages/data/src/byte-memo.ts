const MAX_ENTRIES = 65_536;
const RECENT_ENTRIES = 256;

interface Entry {
  readonly hash: number;
  readonly bytes: Uint8Array;
  readonly value: number;
}

/** Remembers a number for each short run of bytes, so that a repeated label or category is decoded once. */
export class ByteMemo {
  private readonly entries = new Map<number, Entry>();
  /** By the low bits of the hash. It spares most cells the slower Map. */
  private readonly recent = Array.from<Entry | undefined>({ length: RECENT_ENTRIES });

  /** `compute` may return undefined, which is not remembered. */
  constructor(private readonly compute: (text: string) => number | undefined) {}

  get(bytes: Buffer, start: number, end: number): number | undefined {
    let hash = 0;
    for (let at = start; at < end; at++) hash = (Math.imul(hash, 263) + bytes[at]!) & 0x3fffffff;
    let entry = this.recent[hash % RECENT_ENTRIES];
    if (entry === undefined || entry.hash !== hash) entry = this.recent[hash % RECENT_ENTRIES] = this.entries.get(hash);
    if (entry !== undefined && entry.bytes.length === end - start) {
      const known = entry.bytes;
      let at = start;
      while (at < end && bytes[at] === known[at - start]) at++;
      if (at === end) return entry.value;
    }
    return this.learn(hash, bytes, start, end);
  }

  private learn(hash: number, bytes: Buffer, start: number, end: number): number | undefined {
    const value = this.compute(bytes.toString('utf8', start, end));
    if (value !== undefined && this.entries.size < MAX_ENTRIES && !this.entries.has(hash)) {
      this.entries.set(hash, { hash, bytes: new Uint8Array(bytes.subarray(start, end)), value });
    }
    return value;
  }
}
