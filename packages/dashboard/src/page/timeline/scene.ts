// What the chart shows, and where: shared by its painting and its tooltip.
import { byHost, spanAfter, sum } from '#trace/busy.js';
import type { Range } from '#trace/busy.js';
import type { PathStep } from '#trace/critical-path.js';
import { isUpdateRow } from '#trace/model.js';
import type { Row, Trace } from '#trace/model.js';
import type { Outlier } from '#trace/outliers.js';
import { rowName, tasksName } from '#trace/words.js';
import { plural } from '../format.js';
import { roundStep } from './viewport.js';

export const AXIS_HEIGHT = 38;
/** The narrowest time step, in pixels. */
const STEP_WIDTH = 3;
/** Beyond these, spans are too thin to see or too many to draw, and time steps take their place. */
const SPANS_PER_PIXEL = 0.75;
const MAX_SPANS = 12_000;

/** One line of the chart: an evaluator, or all those of a host. */
export interface Lane {
  key: string;
  name: string;
  /** For a narrow window. */
  shortName: string;
  detail: string;
  rows: Row[];
}

export interface Content {
  trace: Trace;
  lanes: Lane[];
  range: Range;
  /** The time step that the reader chose, or 0. */
  chosenStepMs: number;
  outliers: Outlier[];
  /** Those that are marked however small they look. */
  worst: Outlier[];
  path: PathStep[];
}

export interface Scene extends Content {
  width: number;
  height: number;
  laneHeight: number;
  stepMs: number;
  /** Whether spans are drawn one by one. */
  detailed: boolean;
  xOf: (ms: number) => number;
  /** The top of a row's lane, if it is shown. */
  yOf: (row: Row) => number | undefined;
}

/** The update task first, then by partition, so that a replacement follows the evaluator that it replaced. */
export function lanesOf(rows: Row[], perHost: boolean): Lane[] {
  if (perHost) {
    return [...byHost(rows)].map(([host, held]) => {
      return { key: host, name: host, shortName: host, detail: plural(held.length, 'evaluator'), rows: held };
    });
  }
  const rank = (row: Row): number => (isUpdateRow(row) ? -1 : Number(row.tasks[0] ?? Number.MAX_SAFE_INTEGER));
  const severalHosts = byHost(rows).size > 1;
  return rows
    .toSorted((a, b) => a.driver - b.driver || rank(a) - rank(b))
    .map((row) => ({
      key: String(row.index),
      name: tasksName(row),
      shortName: tasksName(row).replace(/^partitions? /, 'p'),
      detail: severalHosts ? `${row.host}, ${rowName(row)}` : rowName(row),
      rows: [row],
    }));
}

export function sceneOf(content: Content, width: number): Scene {
  const { lanes, range, chosenStepMs } = content;
  const laneHeight = lanes.length <= 12 ? 36 : lanes.length <= 32 ? 20 : 13;
  const msPerPixel = (range.to - range.from) / Math.max(1, width);
  const counts = lanes.map(({ rows: [row, other] }) =>
    other ? Infinity : spanAfter(row!, range.to) - spanAfter(row!, range.from),
  );
  const tops = new Map(lanes.flatMap(({ rows }, i) => rows.map((row) => [row, AXIS_HEIGHT + i * laneHeight])));
  return {
    ...content,
    width,
    height: AXIS_HEIGHT + lanes.length * laneHeight,
    laneHeight,
    stepMs: Math.max(chosenStepMs, roundStep(STEP_WIDTH * msPerPixel)),
    detailed: chosenStepMs === 0 && sum(counts) <= MAX_SPANS && Math.max(...counts) <= SPANS_PER_PIXEL * width,
    xOf: (ms) => (ms - range.from) / msPerPixel,
    yOf: (row) => tops.get(row),
  };
}
