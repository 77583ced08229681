import 'uplot/dist/uPlot.min.css';
import './chart.css';
import type { ComponentChildren, RefObject } from 'preact';
import { useEffect, useMemo, useRef, useState } from 'preact/hooks';
import type uPlot from 'uplot';
import { useScheme, useWidth } from './canvas.js';
import { Card } from './parts.js';
import { PLOT_HEIGHT, createPlot } from './plot.js';
import type { Line, Picture, PlotOptions, Values } from './plot.js';
import { extentOf, scaleOf } from './scale.js';

export interface ChartProps {
  title: string;
  /** Shown beside the title. */
  figure?: ComponentChildren;
  /** In ascending order. */
  xs: number[];
  xLabel: string;
  lines: Line[];
  /** More values, drawn as dots. With them, the lines are drawn as steps. */
  dots?: Values;
  /** The places of recoveries. */
  marks?: number[];
  /** The text for a point under the pointer. */
  describe: (index: number) => string;
}

/** A curve. Dragging zooms, and a double click goes back. */
export function Chart(props: ChartProps) {
  const { title, figure, xs, xLabel, lines, dots, marks = [], describe } = props;
  const element = useRef<HTMLDivElement>(null);
  const width = useWidth(element);
  const [zoom, setZoom] = useState<[number, number]>();
  const [logWanted, setLogWanted] = useState(false);
  const [hover, setHover] = useState<{ index: number; left: number }>();
  const extent = useMemo(() => extentOf([...lines.flatMap(({ values }) => values), ...(dots ?? [])]), [lines, dots]);
  const positive = extent !== undefined && extent[0] > 0;
  const log = logWanted && positive;

  const picture = useMemo(() => pictureOf(props, zoom, log), [xs, lines, dots, marks.join(), zoom, log]);
  usePlot(element, picture, { width, lines, stepped: dots !== undefined, onHover: setHover, onZoom: setZoom });

  const controls = (
    <div class="toolbar chart-controls">
      {zoom && <button onClick={() => setZoom(undefined)}>Reset zoom</button>}
      <span class="figure">{figure}</span>
      <button
        aria-pressed={log}
        aria-label={`Log scale for ${title}`}
        disabled={!positive}
        onClick={() => setLogWanted(!log)}
      >
        log
      </button>
    </div>
  );
  const side =
    hover && (hover.left < width / 2 ? { left: `${hover.left + 12}px` } : { right: `${width - hover.left + 12}px` });
  return (
    <Card title={title} aside={controls}>
      <div class="chart" onDblClick={() => setZoom(undefined)}>
        <div ref={element} role="img" aria-label={`${title} by ${xLabel}`} style={{ height: `${PLOT_HEIGHT}px` }} />
        {!extent && <p class="nothing muted">No finite values</p>}
        {hover && hover.index < xs.length && (
          <div class="tooltip" style={side}>
            {describe(hover.index)}
          </div>
        )}
      </div>
      <p class="chart-key muted">
        <span>{xLabel}</span>
        {marks.length > 0 && <span class="mark">recovery</span>}
      </p>
    </Card>
  );
}

/** Keeps a plot of the latest picture in `element`. */
function usePlot(
  element: RefObject<HTMLElement | null>,
  picture: Picture,
  options: Omit<PlotOptions, 'picture'>,
): void {
  const latest = useRef(picture);
  latest.current = picture;
  const plot = useRef<uPlot | undefined>(undefined);
  useEffect(() => {
    if (options.width === 0) return undefined;
    const created = (plot.current = createPlot(element.current!, { ...options, picture: () => latest.current }));
    return () => created.destroy();
  }, [options.width, options.lines.length, useScheme()]);
  useEffect(() => {
    plot.current?.setData([picture.xs, ...picture.series]);
    // The ticks may have changed, though the range that uPlot sees has not.
    plot.current?.redraw(false, true);
  }, [picture]);
}

function pictureOf(
  { xs, lines, dots, marks = [] }: ChartProps,
  zoom: [number, number] | undefined,
  log: boolean,
): Picture {
  const [first, last] = extentOf([xs[0], xs.at(-1), ...marks]) ?? [0, 0];
  const range = zoom ?? (first < last ? [first, last] : [first - 1, last + 1]);
  const series = [...lines.map(({ values }) => values), ...(dots ? [dots] : [])];
  const shown = series.flatMap((line) => line.filter((_, i) => xs[i]! >= range[0] && xs[i]! <= range[1]));
  const extent = extentOf(shown) ?? extentOf(series.flat());
  if (extent && !log && extent[0] > 0 && extent[0] < extent[1] / 4) extent[0] = 0;
  const scale = extent && scaleOf(...extent, { log });
  return {
    xs,
    series: series.map((line) => line.map((value) => (typeof value === 'number' ? scale!.place(value) : value))),
    range,
    xTicks: scaleOf(...range, { whole: xs.every(Number.isInteger) }).ticks,
    yTicks: scale?.ticks ?? [],
    marks,
  };
}
