import uPlot from 'uplot';
import { cssColor } from './canvas.js';
import type { Scale } from './scale.js';

/** A null is a gap in the line, which passes over a place where it is undefined. */
export type Values = (number | null | undefined)[];

export interface Line {
  values: Values;
  /** The name of a colour of the theme. Default: blue. */
  color?: string;
  dash?: number[];
}

/** What to draw. The page does the scaling, so uPlot sees only values from 0 to 1. */
export interface Picture {
  xs: number[];
  /** The lines, then any dots. */
  series: Values[];
  range: [number, number];
  xTicks: Scale['ticks'];
  yTicks: Scale['ticks'];
  /** Drawn as dashed vertical lines. */
  marks: number[];
}

export interface PlotOptions {
  width: number;
  lines: Omit<Line, 'values'>[];
  /** Whether dots follow the lines, which are then drawn as steps. */
  stepped: boolean;
  picture: () => Picture;
  onHover: (hover?: { index: number; left: number }) => void;
  onZoom: (range: [number, number]) => void;
}

export const PLOT_HEIGHT = 190;
const DIGIT_WIDTH = 7;
const MAX_DOTS = 40;

export function createPlot(element: HTMLElement, options: PlotOptions): uPlot {
  const { width, picture, onHover, onZoom } = options;
  const axis = { stroke: cssColor('--muted'), font: `11px ${cssColor('--font')}`, ticks: { show: false }, gap: 6 };
  const [from, to] = [() => picture().range[0], () => picture().range[1]];
  const settings: uPlot.Options = {
    width,
    height: PLOT_HEIGHT,
    padding: [8, 22, 0, 0],
    legend: { show: false },
    cursor: { y: false, drag: { x: true, y: false, setScale: false, dist: 6 }, bind: { dblclick: () => null } },
    scales: { x: { time: false, range: () => [from(), to()] }, y: { range: () => [-0.05, 1.05] } },
    axes: [
      {
        ...axis,
        size: 24,
        grid: { show: false },
        splits: () => picture().xTicks.map(({ at }) => from() + at * (to() - from())),
        values: () => picture().xTicks.map(({ label }) => label),
      },
      {
        ...axis,
        size: () => 12 + DIGIT_WIDTH * Math.max(4, ...picture().yTicks.map(({ label }) => label.length)),
        grid: { stroke: cssColor('--grid'), width: 1 },
        splits: () => picture().yTicks.map(({ at }) => at),
        values: () => picture().yTicks.map(({ label }) => label),
      },
    ],
    series: [{}, ...seriesOf(options)],
    hooks: {
      draw: [(plot) => drawMarks(plot, picture())],
      setCursor: [
        ({ cursor: { idx, left = 0 }, over }) =>
          onHover(typeof idx === 'number' ? { index: idx, left: left + over.offsetLeft } : undefined),
      ],
      setSelect: [
        (plot) => {
          const { left, width: selected } = plot.select;
          plot.setSelect({ left: 0, top: 0, width: 0, height: 0 }, false);
          if (selected > 0) onZoom([plot.posToVal(left, 'x'), plot.posToVal(left + selected, 'x')]);
        },
      ],
    },
  };
  return new uPlot(settings, [picture().xs, ...picture().series], element);
}

function seriesOf({ lines, stepped, picture }: PlotOptions): uPlot.Series[] {
  const series = lines.map(({ color = '--blue', dash }, i): uPlot.Series => ({
    stroke: cssColor(color),
    width: 1.75,
    dash: dash?.map((length) => length * devicePixelRatio),
    ...(stepped && { paths: uPlot.paths.stepped!({ align: 1 }) }),
    points: {
      show: false,
      size: 5,
      width: 0,
      fill: cssColor(color),
      filter: () => (stepped ? null : dotted(picture().series[i]!)),
    },
  }));
  const dots = { width: 0, paths: () => null, points: { show: true, size: 6, width: 0, fill: cssColor('--grey') } };
  return stepped ? [...series, dots] : series;
}

/** The points that get a dot: all of a few, and otherwise those that no line reaches. */
function dotted(values: Values): number[] {
  const own = [...values.keys()].filter((i) => values[i] !== undefined);
  const isFinite = (at: number): boolean => typeof values[own[at] ?? -1] === 'number';
  return own.filter((_, at) => isFinite(at) && (own.length <= MAX_DOTS || !(isFinite(at - 1) || isFinite(at + 1))));
}

function drawMarks(plot: uPlot, { marks, range }: Picture): void {
  const { ctx, bbox } = plot;
  ctx.save();
  ctx.strokeStyle = cssColor('--red');
  ctx.lineWidth = 1.5 * devicePixelRatio;
  ctx.setLineDash([4 * devicePixelRatio, 3 * devicePixelRatio]);
  ctx.beginPath();
  for (const mark of marks.filter((x) => x >= range[0] && x <= range[1])) {
    const x = plot.valToPos(mark, 'x', true);
    ctx.moveTo(x, bbox.top);
    ctx.lineTo(x, bbox.top + bbox.height);
  }
  ctx.stroke();
  ctx.restore();
}
