import { PHASE_NAMES, Phase, SPAN_BYTES, blankSpan, readSpan, viewOf, writeSpan } from '#engine/spans.js';
import type { Span } from '#engine/spans.js';
import { clearMark, setMark } from '#protocol/map-mark.js';
import type { TraceSettings } from '#protocol/messages.js';
import type { Ports } from './ports.js';

const JOB_PHASES = ['load', 'map', 'update'];
/** The most partitions that share a span. */
const MAX_GROUP = 256;

/** Records what an evaluator is busy with, and tells the driver in batches. A span allocates nothing. */
export class SpanRecorder {
  private readonly bytes: Uint8Array;
  private readonly view: DataView;
  private length = 0;
  private readonly current = blankSpan();
  private readonly earlier = [blankSpan(), blankSpan(), blankSpan()] as const;
  /** Until it has been timed, the job's code may be slow. */
  private readonly lastDuration = Float64Array.from(PHASE_NAMES, (name) => (JOB_PHASES.includes(name) ? Infinity : 0));
  private attempt = 0;
  private clockLeadMs?: number;
  private cancelTimer?: () => void;
  /** Whether a span is under way. */
  busy = false;

  constructor(
    private readonly ports: Pick<Ports, 'now' | 'after' | 'tell' | 'mark'>,
    private readonly settings: TraceSettings,
  ) {
    // One more, for the span that is under way.
    this.bytes = new Uint8Array((settings.batchSpans + 1) * SPAN_BYTES);
    this.view = viewOf(this.bytes);
  }

  /** The driver's clock read `driverMs` when it sent this. */
  hearClock(driverMs: number): void {
    this.clockLeadMs = Math.min(this.clockLeadMs ?? Infinity, this.ports.now() - driverMs);
  }

  /** From now on batches go even when empty, so that the driver can tell an idle evaluator from a silent one. */
  beginAttempt(attempt: number): void {
    this.flush();
    this.attempt = attempt;
    this.cancelTimer ??= this.schedule();
  }

  /** Ends the current span, if any, and begins another. */
  begin(phase: Phase, subject: number, round: number, now = this.ports.now()): void {
    if (this.busy) this.end(now);
    const { current, settings } = this;
    current.phase = phase;
    current.subject = subject;
    current.round = round;
    current.start = now;
    this.busy = true;
    if (phase === Phase.map && this.ports.mark) setMark(this.ports.mark, this.attempt, subject, round, now);
    // The job's code may block the timer, so work that is likely to be long is announced.
    if (this.length === settings.batchSpans || this.lastDuration[phase]! >= settings.intervalMs) this.flush();
  }

  /** Changes what the current span stands for. */
  relabel(phase: Phase, subject: number): void {
    this.current.phase = phase;
    this.current.subject = subject;
  }

  end(now = this.ports.now()): void {
    if (!this.busy) return;
    const { current } = this;
    this.busy = false;
    if (this.ports.mark) clearMark(this.ports.mark);
    this.lastDuration[current.phase] = current.duration = now - current.start;
    current.count = 1;
    if (!this.joinGroup(current)) writeSpan(this.view, this.length++, current);
  }

  flush(): void {
    const { current, attempt, clockLeadMs } = this;
    const sentMs = this.ports.now();
    if (this.busy) {
      current.duration = sentMs - current.start;
      current.count = 0;
      writeSpan(this.view, this.length++, current);
    }
    const spans = this.bytes.slice(0, this.length * SPAN_BYTES);
    this.length = 0;
    this.clockLeadMs = undefined;
    this.ports.tell({ type: 'spans', attempt, spans, sentMs, clockLeadMs });
  }

  close(): void {
    this.cancelTimer?.();
    if (this.ports.mark) clearMark(this.ports.mark);
    this.flush();
  }

  private schedule(): () => void {
    return this.ports.after(this.settings.intervalMs, () => {
      this.flush();
      this.cancelTimer = this.schedule();
    });
  }

  /**
   * Neighbouring partitions that each take less than a grain share one map span and one reduce span, which hold their
   * totals. That bounds the rate of spans, however many partitions there are.
   */
  private joinGroup(reduce: Span): boolean {
    const { view, length, earlier } = this;
    const { grainMs } = this.settings;
    if (reduce.phase !== Phase.reduce || reduce.subject < 1 || length < 3) return false;
    const reduces = readSpan(view, length - 2, earlier[0]);
    if (reduces.phase !== Phase.reduce || reduces.subject < 0 || reduces.round !== reduce.round) return false;
    if (reduces.subject + reduces.count !== reduce.subject || reduces.count === MAX_GROUP) return false;
    const maps = readSpan(view, length - 3, earlier[1]);
    const map = readSpan(view, length - 1, earlier[2]);
    if (maps.phase !== Phase.map || map.phase !== Phase.map) return false;
    if (map.duration + reduce.duration >= grainMs || maps.duration + reduces.duration >= grainMs * maps.count) {
      return false;
    }
    maps.duration += map.duration;
    reduces.start += map.duration;
    reduces.duration += reduce.duration;
    reduces.count = ++maps.count;
    writeSpan(view, length - 3, maps);
    writeSpan(view, length - 2, reduces);
    this.length--;
    return true;
  }
}
