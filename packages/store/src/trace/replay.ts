// Goes through a trace's batches, either to show them or to fold them into the archive.
import { SPAN_BYTES, blankSpan, readSpan, viewOf } from '#engine/spans.js';
import type { Span } from '#engine/spans.js';
import type { Trace, TracedSpan } from './model.js';
import { readNotes } from './notes.js';
import type { Outline } from './notes.js';
import type { Archive, Batch, Records, Signed } from './records.js';
import { PHASES, Steps } from './steps.js';
import { Tally, stageKey } from './tally.js';
import type { TallyState } from './tally.js';

/** How far a row's batches have been read. */
interface Reading {
  through: number;
  /** The end of its last whole span. */
  end: number;
  open?: TracedSpan;
}

interface Totals {
  tally: TallyState;
  readings: Reading[];
  stepMs: number;
  length: number;
}

class Replay {
  readonly outline: Outline;
  readonly readings: Reading[];
  readonly tally: Tally;
  private readonly archive?: Archive<Totals>;

  constructor(records: Records) {
    this.archive = records.archive as Archive<Totals> | undefined;
    const totals = this.archive?.totals;
    this.outline = readNotes(records.notes);
    this.readings = this.outline.rows.map(({ from }, i) => totals?.readings[i] ?? { through: from, end: from });
    this.tally = new Tally(this.readings.length, totals?.tally);
  }

  /** The archive's steps, with room for `batches`. */
  openSteps(batches: Batch[]): Steps {
    const { archive } = this;
    const times = [...this.readings, ...batches].map(({ through }) => through).filter(Number.isFinite);
    const end = times.reduce((latest, time) => Math.max(latest, time), 0);
    return new Steps(this.readings.length, end, archive && { ...archive.totals, steps: archive.steps });
  }

  /** The span that `visit` gets is used again for the next. */
  read(batches: Signed<Batch>[], visit: (row: number, attempt: number, span: Span) => void): void {
    const span = blankSpan();
    for (const batch of batches) {
      const row = this.outline.rowOf(batch)?.index;
      if (row === undefined || !Number.isFinite(batch.through)) continue;
      const { attempt, shiftMs, spans } = batch;
      const reading = this.readings[row]!;
      const view = viewOf(spans);
      reading.through = Math.max(reading.through, batch.through);
      reading.open = undefined;
      for (let i = 0; (i + 1) * SPAN_BYTES <= spans.length; i++) {
        readSpan(view, i, span);
        // The estimate of a clock's offset moves a little from one batch to the next.
        span.start = Math.min(Math.max(span.start + shiftMs, reading.end), reading.through);
        span.duration = Math.min(span.duration, reading.through - span.start);
        if (!(span.duration >= 0) || span.phase >= PHASES) continue;
        if (span.count === 0) reading.open = { ...span, attempt };
        else {
          reading.end = span.start + span.duration;
          this.tally.add(row, attempt, span);
          visit(row, attempt, span);
        }
      }
    }
  }
}

/** The archive that takes the place of a trace's own, and of its first `count` batches. */
export function fold(records: Records, count: number): Archive {
  const replay = new Replay(records);
  const folded = records.batches.slice(0, count);
  const steps = replay.openSteps(folded);
  replay.read(folded, (row, _attempt, span) => steps.add(row, span));
  replay.tally.settle(records.batches.slice(count).reduce((key, batch) => Math.min(key, firstKeyOf(batch)), Infinity));
  const { stepMs, length } = steps;
  const totals: Totals = { tally: replay.tally.state, readings: replay.readings, stepMs, length };
  return { totals, steps: steps.flatten() };
}

function firstKeyOf({ attempt, spans }: Batch): number {
  return spans.length < SPAN_BYTES ? Infinity : stageKey(attempt, readSpan(viewOf(spans), 0, blankSpan()).round);
}

export function toTrace(records: Records): Trace {
  const replay = new Replay(records);
  const { readings, tally } = replay;
  const { rows, failures, recoveries, drivers } = replay.outline;
  const steps = replay.openSteps([]);
  for (const row of rows) Object.assign(row, { steps: steps.rows[row.index], detailFrom: readings[row.index]!.end });
  replay.read(records.batches, (row, attempt, { phase, start, duration, round, subject, count }) => {
    rows[row]!.spans.push({ phase, start, duration, round, subject, count, attempt });
  });

  const times = [...readings.map(({ through }) => through), ...[...failures, ...drivers].map(({ at }) => at)];
  const end = [...times, ...recoveries.map(({ to }) => to)].reduce((latest, time) => Math.max(latest, time), 0);
  for (const row of rows) {
    const { through, open } = readings[row.index]!;
    row.through = through;
    row.to = row.fate === 'open' ? end : Math.max(row.to, through);
    if (!open) continue;
    row.spans.push(open);
    tally.add(row.index, open.attempt, open);
  }
  tally.settle(Infinity);
  return { rows, failures, recoveries, drivers, stepMs: steps.stepMs, end, sums: tally.sums };
}
