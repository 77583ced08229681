import { Phase, SPAN_BYTES, viewOf, writeSpan } from '#engine/spans.js';
import type { EvaluatorId } from '#protocol/ids.js';
import type { MarkedMap } from '#protocol/map-mark.js';
import type { DriverMessage, EvaluatorMessage, Spans } from '#protocol/messages.js';
import { groupMoves } from '#store/events.js';
import type { FailureEvent, Placement, RunEvent } from '#store/events.js';
import type { TraceWriter } from '#trace/writer.js';
import { ClockOffset } from './clock-offset.js';

const PING_INTERVAL_MS = 1000;
/** A host's first batches are each answered by a ping, so that its offset is soon known well. */
const EAGER_PINGS = 8;
/** More than the longest interval between batches. */
const BLOCKED_MS = 2500;
/** Failures stay in the trace for good. The event log has their whole text. */
const MAX_MESSAGE_LENGTH = 400;

interface Host {
  name: string;
  cores?: number;
  offset: ClockOffset;
  pings: number;
  pingedAt: number;
}

interface Evaluator {
  host: Host;
  tasks?: string;
  /** When its last batch came, by the trace's clock. */
  heardAt?: number;
}

/** Puts evaluators' spans and the run's failures on one clock, for the trace. It only watches: it decides nothing. */
export class Tracer {
  private readonly hosts = new Map<string, Host>();
  private readonly evaluators = new Map<EvaluatorId, Evaluator>();
  /** The driver's clock at the trace's time 0. The trace's clock starts, or goes on, when an attempt first begins. */
  private origin?: number;
  /** When the driver last heard of a new round. Undefined until this driver's first. */
  private progressAt?: number;
  private recovery?: { attempt: number; from: number; failedAt: number; restarted: boolean };

  constructor(
    private readonly writer: Pick<TraceWriter, 'startMs' | 'note' | 'batch' | 'close'>,
    private readonly clock: () => number,
    private readonly send: (to: EvaluatorId, message: DriverMessage) => void,
  ) {}

  onMessage(from: EvaluatorId, message: EvaluatorMessage): void {
    if (message.type === 'hello' && !this.evaluators.has(from)) {
      const { host: name, cores } = message;
      const host = this.hosts.get(name) ?? { name, cores, offset: new ClockOffset(), pings: 0, pingedAt: 0 };
      this.hosts.set(name, host);
      this.evaluators.set(from, { host });
    }
    const evaluator = this.evaluators.get(from);
    if (!evaluator) return;
    if (message.type === 'online') this.ping(from, evaluator.host);
    else if (message.type === 'spans') this.onSpans(from, evaluator, message);
    else if (message.type === 'beat' && message.map) this.onMapping(from, evaluator, message.map);
    else if (message.type === 'closed') this.writer.note({ type: 'closed', evaluator: from });
  }

  onEvent(event: RunEvent): void {
    if (event.type === 'round') this.onRound(event.durationMs);
    else if (event.type === 'failure') this.onFailure(event);
    else if (event.type === 'attempt') this.onAttempt(event);
    else if (event.type === 'moved') this.noteRows(event.placement, this.now, event);
  }

  close(): void {
    this.noteRecovery(this.now);
    this.writer.close();
  }

  private get now(): number {
    return this.origin === undefined ? this.writer.startMs : this.clock() - this.origin;
  }

  private onSpans(evaluator: EvaluatorId, known: Evaluator, { attempt, spans, sentMs, clockLeadMs }: Spans): void {
    const { host } = known;
    const now = this.clock();
    host.offset.add(now, now - sentMs, clockLeadMs);
    if (host.pings < EAGER_PINGS || now - host.pingedAt > PING_INTERVAL_MS) this.ping(evaluator, host);
    if (this.origin === undefined) return;
    known.heardAt = now - this.origin;
    const shiftMs = host.offset.ms - this.origin;
    this.writer.batch({ evaluator, attempt, shiftMs, through: sentMs + shiftMs, spans });
  }

  /** Stands in for the batches of an evaluator whose thread a map blocks. */
  private onMapping(
    evaluator: EvaluatorId,
    { host, heardAt }: Evaluator,
    { attempt, partition, round, start }: MarkedMap,
  ): void {
    const through = this.now;
    if (this.origin === undefined || heardAt === undefined) return;
    const shiftMs = host.offset.ms - this.origin;
    const duration = through - shiftMs - start;
    if (Math.min(duration, through - heardAt) < BLOCKED_MS) return;
    const spans = new Uint8Array(SPAN_BYTES);
    writeSpan(viewOf(spans), 0, { phase: Phase.map, start, duration, round, subject: partition, count: 0 });
    this.writer.batch({ evaluator, attempt, shiftMs, through, spans });
  }

  private ping(to: EvaluatorId, host: Host): void {
    host.pings++;
    this.send(to, { type: 'clock', driverMs: (host.pingedAt = this.clock()) });
  }

  private onAttempt({ placement, time }: Extract<RunEvent, { type: 'attempt' }>): void {
    if (this.origin === undefined) {
      this.origin = this.clock() - this.writer.startMs;
      this.writer.note({ type: 'driver', at: this.writer.startMs, time });
    }
    const at = this.now;
    this.noteRows(placement, at);
    if (this.recovery) this.recovery.restarted = true;
    this.noteRecovery(at);
  }

  private noteRows(placement: Placement[], at: number, moved?: Extract<RunEvent, { type: 'moved' }>): void {
    const groups = groupMoves(moved?.moves ?? []);
    for (const { evaluator, tasks } of placement) {
      const known = this.evaluators.get(evaluator)!;
      if (known.tasks === tasks.join()) continue;
      known.tasks = tasks.join();
      const took =
        moved &&
        groups.flatMap(({ to, ...group }) => (to === evaluator ? { ...group, afterRound: moved.afterRound } : []));
      this.writer.note({ type: 'row', at, evaluator, host: known.host.name, cores: known.host.cores, tasks, took });
    }
  }

  private onFailure({ attempt, kind, message: text, evaluator }: FailureEvent): void {
    const at = this.now;
    const lost = kind === 'evaluator';
    const message = text.length > MAX_MESSAGE_LENGTH ? `${text.slice(0, MAX_MESSAGE_LENGTH)}…` : text;
    this.writer.note({ type: 'failure', at, attempt, message, evaluator, lost });
    const known = lost ? this.evaluators.get(evaluator!) : undefined;
    // The loss of a spare, or of a launch, stops nobody.
    if (lost && known?.tasks === undefined) return;
    this.noteRecovery(at);
    // Before any round, the wait for a frozen evaluator shows only in its silence.
    const from = this.progressAt ?? known?.heardAt ?? at;
    this.recovery = { attempt, from, failedAt: at, ...this.recovery, restarted: false };
  }

  /** A recovery lasts from the end of the last round before a failure to the start of the first new round after it. */
  private onRound(durationMs: number): void {
    const { recovery } = this;
    this.progressAt = this.now;
    if (!recovery) return;
    if (!recovery.restarted) {
      // The news of the last rounds comes after that of the failure.
      recovery.from = Math.min(recovery.failedAt, recovery.from + durationMs);
      return;
    }
    this.noteRecovery(Math.max(recovery.failedAt, this.progressAt - durationMs));
    this.recovery = undefined;
  }

  private noteRecovery(to: number): void {
    const { recovery } = this;
    if (recovery?.restarted) this.writer.note({ type: 'recovery', attempt: recovery.attempt, from: recovery.from, to });
  }
}
