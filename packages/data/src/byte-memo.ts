const MAX_ENTRIES = 65_536;

/** Remembers a number for each short run of bytes, so that a repeated label or category is decoded once. */
export class ByteMemo {
  private readonly entries = new Map<number, { bytes: Uint8Array; value: number }>();

  /** `compute` may return undefined, which is not remembered. */
  constructor(private readonly compute: (text: string) => number | undefined) {}

  get(bytes: Buffer, start: number, end: number): number | undefined {
    let hash = 0;
    for (let at = start; at < end; at++) hash = (Math.imul(hash, 257) + bytes[at]!) & 0x3fffffff;
    const entry = this.entries.get(hash);
    if (entry?.bytes.length === end - start) {
      let at = start;
      while (at < end && bytes[at] === entry.bytes[at - start]) at++;
      if (at === end) return entry.value;
    }
    const value = this.compute(bytes.toString('utf8', start, end));
    if (value !== undefined && this.entries.size < MAX_ENTRIES) {
      this.entries.set(hash, { bytes: new Uint8Array(bytes.subarray(start, end)), value });
    }
    return value;
  }
}
