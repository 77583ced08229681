import assert from 'node:assert/strict';
import { Phase } from '#engine/spans.js';
import type { SpanRecorder } from './span-recorder.js';

/**
 * The spans of maps that are under way at once. An evaluator's spans never overlap, so each moment is shared equally
 * among the maps that wait through it, and the shares are laid end to end as the maps finish.
 */
export class SharedSpans {
  private readonly underWay = new Map<number, { phase: Phase; shareMs: number }>();
  private sharedUntil = 0;
  private laidUntil = 0;

  constructor(
    private readonly spans: Pick<SpanRecorder, 'begin' | 'relabel' | 'end'>,
    private readonly round: number,
    private readonly now: () => number,
  ) {}

  start(partition: number): void {
    this.share();
    if (this.underWay.size === 0)
      this.spans.begin(Phase.map, partition, this.round, (this.laidUntil = this.sharedUntil));
    this.underWay.set(partition, { phase: Phase.map, shareMs: 0 });
  }

  /** The partition's work enters another phase, or ends. */
  turn(partition: number, phase: Phase | undefined): void {
    const work = this.underWay.get(partition);
    assert(work, `partition ${partition} is not under way`);
    this.share();
    this.spans.relabel(work.phase, partition);
    this.laidUntil += work.shareMs;
    if (phase === undefined) this.underWay.delete(partition);
    else this.underWay.set(partition, { phase, shareMs: 0 });
    const [oldest] = this.underWay.keys();
    if (oldest === undefined) this.spans.end(this.laidUntil);
    else this.spans.begin(Phase.map, oldest, this.round, this.laidUntil);
  }

  private share(): void {
    const now = this.now();
    const all = [...this.underWay.values()];
    // Reducing and taking a snapshot hold the thread, so that time is theirs alone.
    const busy = all.filter(({ phase }) => phase !== Phase.map);
    const sharers = busy.length > 0 ? busy : all;
    for (const work of sharers) work.shareMs += (now - this.sharedUntil) / sharers.length;
    this.sharedUntil = now;
  }
}
