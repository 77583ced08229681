// Goes through a trace's batches, either to show them or to fold them into the archive.
import { SPAN_BYTES, blankSpan, readSpan, viewOf } from '#engine/spans.js';
import type { Row, Trace, TracedSpan } from './model.js';
import { readNotes } from './notes.js';
import type { Outline } from './notes.js';
import type { Archive, Batch, Records, Signed } from './records.js';
import { PHASES, Steps } from './steps.js';
import { SpanSums, stageKey } from './sums.js';
import type { SpanSumsState } from './sums.js';

/** How far a row's batches have been read. */
interface Reading {
  through: number;
  /** The end of its last whole span. */
  end: number;
  open?: TracedSpan;
  /** Of its last span. */
  stage?: { attempt: number; round: number };
}

interface Totals {
  /** The stored name of the sums. */
  tally: SpanSumsState;
  readings: Reading[];
  stepMs: number;
  length: number;
}

class Replay {
  readonly outline: Outline;
  readonly readings: Reading[];
  readonly spanSums: SpanSums;
  private readonly span = blankSpan();
  /** Where the next span of the batch may start and end. */
  private readonly limits = new Float64Array(2);
  private readonly archive?: Archive<Totals>;

  constructor(records: Records) {
    this.archive = records.archive as Archive<Totals> | undefined;
    const totals = this.archive?.totals;
    this.outline = readNotes(records.notes);
    this.readings = this.outline.rows.map(({ from }, i) => totals?.readings[i] ?? { through: from, end: from });
    this.spanSums = new SpanSums(this.readings.length, totals?.tally);
  }

  /** The archive's steps, with room for `batches`. */
  openSteps(batches: Batch[]): Steps {
    const { archive } = this;
    const times = [...this.readings, ...batches].map(({ through }) => through).filter(Number.isFinite);
    const end = times.reduce((latest, time) => Math.max(latest, time), 0);
    return new Steps(this.readings.length, end, archive && { ...archive.totals, steps: archive.steps });
  }

  /** Spans go to `steps` if that is given, and else to their rows. */
  read(batches: Signed<Batch>[], steps?: Steps): void {
    for (const batch of batches) {
      const row = this.outline.rowOf(batch);
      if (!row || !Number.isFinite(batch.through)) continue;
      const reading = this.readings[row.index]!;
      reading.through = Math.max(reading.through, batch.through);
      reading.open = undefined;
      this.limits[0] = reading.end;
      this.limits[1] = reading.through;
      this.readBatch(row, batch, steps);
      reading.end = this.limits[0];
      if (batch.spans.length >= SPAN_BYTES) reading.stage = { attempt: batch.attempt, round: this.span.round };
    }
  }

  /** The first stage that a span yet to be read may join: that of the row furthest behind in the latest attempt. */
  firstOpenKey(): number {
    const { outline, readings } = this;
    const latest = readings.reduce((attempt, { stage }) => Math.max(attempt, stage?.attempt ?? 0), 0);
    return outline.rows.reduce(
      (key, { index, fate, tasks }) => {
        const { stage } = readings[index]!;
        // One that closed without a span would otherwise keep every later driver's stages open.
        // So would one that has given all its partitions away.
        if (fate === 'lost' || tasks.length === 0 || (fate === 'closed' && !stage)) return key;
        const { attempt = latest, round = 0 } = stage ?? {};
        return attempt === latest ? Math.min(key, stageKey(attempt, round)) : key;
      },
      stageKey(latest + 1, 0),
    );
  }

  /** This loop is kept apart from all that runs once a batch, so that a driver compiles it quickly, and only once. */
  private readBatch(row: Row, { attempt, shiftMs, spans }: Batch, steps: Steps | undefined): void {
    const { span, limits } = this;
    const view = viewOf(spans);
    for (let i = 0; (i + 1) * SPAN_BYTES <= spans.length; i++) {
      readSpan(view, i, span);
      // The estimate of a clock's offset moves a little from one batch to the next.
      span.start = Math.min(Math.max(span.start + shiftMs, limits[0]!), limits[1]!);
      span.duration = Math.min(span.duration, limits[1]! - span.start);
      if (span.duration >= 0 && span.phase < PHASES) this.take(row, attempt, steps);
    }
  }

  private take(row: Row, attempt: number, steps: Steps | undefined): void {
    const { span } = this;
    const { phase, start, duration, round, subject, count } = span;
    if (count > 0) {
      this.limits[0] = start + duration;
      this.spanSums.add(row.index, attempt, span);
      if (steps) return steps.add(row.index, span);
    }
    const copy = { phase, start, duration, round, subject, count, attempt };
    if (count > 0) row.spans.push(copy);
    else this.readings[row.index]!.open = copy;
  }
}

/** The archive that takes the place of a trace's own, and of its first `count` batches. */
export function fold(records: Records, count: number): Archive {
  const replay = new Replay(records);
  const folded = records.batches.slice(0, count);
  const steps = replay.openSteps(folded);
  replay.read(folded, steps);
  replay.spanSums.settle(replay.firstOpenKey());
  const { stepMs, length } = steps;
  const totals: Totals = { tally: replay.spanSums.state, readings: replay.readings, stepMs, length };
  return { totals, steps: steps.flatten() };
}

export function toTrace(records: Records): Trace {
  const replay = new Replay(records);
  const { readings, spanSums } = replay;
  const { rows, failures, recoveries, moves, drivers } = replay.outline;
  const steps = replay.openSteps([]);
  for (const row of rows) Object.assign(row, { steps: steps.rows[row.index], detailFrom: readings[row.index]!.end });
  replay.read(records.batches);

  const times = [...readings.map(({ through }) => through), ...[...failures, ...moves, ...drivers].map(({ at }) => at)];
  const end = [...times, ...recoveries.map(({ to }) => to)].reduce((latest, time) => Math.max(latest, time), 0);
  for (const row of rows) {
    const { through, open } = readings[row.index]!;
    row.through = through;
    row.to = row.fate === 'open' ? end : Math.max(row.to, through);
    if (!open) continue;
    row.spans.push(open);
    spanSums.add(row.index, open.attempt, open);
  }
  spanSums.settle(Infinity);
  return { rows, failures, recoveries, moves, drivers, stepMs: steps.stepMs, end, sums: spanSums.sums };
}
