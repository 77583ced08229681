// A trace as the analyses and the chart see it. Times are milliseconds since the first attempt opened, less any time
// for which the run had no driver.
import type { TaskId } from '#api/report.js';
import type { Span } from '#engine/spans.js';
import type { Sums } from './sums.js';

export interface TracedSpan extends Span {
  attempt: number;
}

/** An evaluator that was given tasks. */
export interface Row {
  index: number;
  /** 0, and one more for each resume. */
  driver: number;
  evaluator: number;
  host: string;
  cores?: number;
  /** Its latest. */
  tasks: TaskId[];
  from: number;
  /** What it did from here until `to` is not known. */
  through: number;
  to: number;
  /** `open`: nothing says that it has ended. `lost` also holds for those of a driver that died before a resume. */
  fate: 'open' | 'closed' | 'lost';
  /** Before this time there are only `steps`. */
  detailFrom: number;
  /** For each time step from 0, the time spent in each phase. */
  steps: Float64Array;
  /** In order of time. Only the last can be unfinished. */
  spans: TracedSpan[];
}

export interface Failure {
  at: number;
  attempt: number;
  message: string;
  row?: Row;
}

/** Partitions that went from one evaluator to another, between two rounds. */
export interface TracedMove {
  at: number;
  afterRound: number;
  partitions: number[];
  from: Row;
  to: Row;
}

/** The time in which the run made no progress, after `attempt` failed. */
export interface Recovery {
  attempt: number;
  from: number;
  to: number;
}

export interface Trace {
  rows: Row[];
  failures: Failure[];
  recoveries: Recovery[];
  moves: TracedMove[];
  /** When each driver began, by the trace's clock and by the wall's. */
  drivers: { at: number; time: number }[];
  stepMs: number;
  /** The last time of which anything is known. */
  end: number;
  /** Over the whole run, aggregated spans included. */
  sums: Sums;
}

export const isUpdateRow = (row: Row): boolean => row.tasks[0] === 'update';
export const endOf = (span: Span): number => span.start + span.duration;
