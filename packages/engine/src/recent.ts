/** A map that keeps only the entries that were used last. */
export class Recent<Value> {
  private readonly entries = new Map<string, Value>();

  constructor(
    private readonly limit: number,
    private readonly onDrop?: (value: Value) => void,
  ) {}

  get(key: string): Value | undefined {
    const value = this.entries.get(key);
    if (value !== undefined) this.set(key, value);
    return value;
  }

  set(key: string, value: Value): void {
    this.entries.delete(key);
    this.entries.set(key, value);
    for (const [oldest, dropped] of this.entries) {
      if (this.entries.size <= this.limit) return;
      this.entries.delete(oldest);
      this.onDrop?.(dropped);
    }
  }
}
