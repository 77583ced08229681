// An agent's link also carries beats and exits, so it is always read. Credits hold back each evaluator's lines instead.
const WINDOW = 512 * 1024;
/** A line's message, beside its text. */
const LINE_WEIGHT = 100;

const weightOf = (line: string): number => LINE_WEIGHT + line.length;

/** The agent's count of one evaluator's lines that the driver has yet to hear. */
export class SentLines {
  private weight = 0;
  private room?: Promise<void>;
  private open?: () => void;

  /** Returns a promise if the evaluator's next lines must wait. */
  add(line: string): Promise<void> | undefined {
    this.weight += weightOf(line);
    if (this.weight > WINDOW) this.room ??= new Promise((resolve) => (this.open = resolve));
    return this.room;
  }

  credit(weight: number): void {
    this.weight -= weight;
    if (this.weight > WINDOW) return;
    this.open?.();
    this.room = undefined;
  }
}

/** The driver's count of the same lines. */
export class HeardLines {
  private weight = 0;

  /** Returns the credit that is due, if any is. */
  add(line: string): number | undefined {
    const weight = this.weight + weightOf(line);
    this.weight = weight < WINDOW / 2 ? weight : 0;
    return this.weight === 0 ? weight : undefined;
  }
}
