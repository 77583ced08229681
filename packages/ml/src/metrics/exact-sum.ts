/** Doubles span 2,098 bits, and no two parts share one, so few are ever in use. */
const MAX_PARTS = 2100;

/**
 * A sum that rounds once, at the end, and so has no order: rows give the same total however they are partitioned. It is
 * held as an expansion (Shewchuk, 1997), a rising list of doubles whose bits do not overlap.
 */
export class ExactSum {
  private readonly held = new Float64Array(MAX_PARTS);
  private count = 0;

  add(value: number): void {
    const { held, count } = this;
    let [carry, kept] = [value, 0];
    for (let i = 0; i < count; i++) {
      const part = held[i]!;
      const rounded = carry + part;
      const share = rounded - carry;
      const error = carry - (rounded - share) + (part - share);
      // The error of an infinite sum is NaN, and is dropped with the zeros.
      if (error) held[kept++] = error;
      carry = rounded;
    }
    held[kept] = carry;
    this.count = kept + 1;
  }

  /** The form that travels. */
  get parts(): number[] {
    return Array.from(this.held.subarray(0, this.count));
  }
}

export function addParts(left: readonly number[], right: readonly number[]): number[] {
  const sum = new ExactSum();
  for (const part of [...left, ...right]) sum.add(part);
  return sum.parts;
}

/** The double nearest to the sum of the parts. */
export function totalOf(parts: readonly number[]): number {
  let total = 0;
  for (let i = parts.length - 1; i >= 0; i--) {
    const rounded = total + parts[i]!;
    const error = parts[i]! - (rounded - total);
    total = rounded;
    if (!error) continue;
    // What looked like a tie between two doubles is none if the smaller parts pull the same way as the error.
    const isPulled = Math.sign(parts[i - 1] ?? 0) === Math.sign(error);
    return isPulled && total + 2 * error - total === 2 * error ? total + 2 * error : total;
  }
  return total;
}
