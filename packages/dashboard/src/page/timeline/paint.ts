import { Phase } from '#engine/spans.js';
import { boundsOf } from '#trace/bounds.js';
import { spanAfter } from '#trace/busy.js';
import { endOf } from '#trace/model.js';
import type { Row } from '#trace/model.js';
import { spanName, subjectName } from '#trace/words.js';
import type { Colors } from './colors.js';
import { gapOf, paintSteps } from './paint-steps.js';
import { AXIS_HEIGHT } from './scene.js';
import type { Scene } from './scene.js';
import { formatMoment, roundStep } from './viewport.js';

const TICK_WIDTH = 90;
/** An outlier is marked once it is this many pixels longer than the median. */
const VISIBLE_EXCESS = 3;
const SHORT_NAMES: Record<string, string> = { makespan: 'end', 'critical-path bound': 'path', 'area bound': 'area' };

type Box = [x: number, y: number, width: number, height: number];

export function paint(context: CanvasRenderingContext2D, scene: Scene, colors: Colors): void {
  new Painter(context, scene, colors).paint();
}

class Painter {
  private readonly rows: Row[];

  constructor(
    private readonly context: CanvasRenderingContext2D,
    private readonly scene: Scene,
    private readonly colors: Colors,
  ) {
    this.rows = scene.lanes.flatMap(({ rows }) => rows);
  }

  paint(): void {
    const { context, scene, colors, rows } = this;
    context.clearRect(0, 0, scene.width, scene.height);
    context.font = `11px ${colors.font}`;
    context.textBaseline = 'middle';
    this.axis();
    context.fillStyle = colors.raised;
    for (const row of rows) context.fillRect(...this.box(row, row.from, row.to));
    const aggregated = rows.some((row) => row.detailFrom > Math.max(row.from, scene.range.from));
    if (!scene.detailed || aggregated) paintSteps(context, scene, colors);
    if (scene.detailed) for (const row of rows) this.spans(row);
    this.unreported();
    this.bounds();
    this.failures();
    this.moves();
    this.path();
    this.outliers();
  }

  /** Cut to the chart, as a canvas draws far larger rectangles badly. */
  private box(row: Row, from: number, to: number): Box {
    const { scene } = this;
    const [left, right] = [this.x(from), this.x(to)];
    return [left, scene.yOf(row)! + gapOf(scene), right - left, scene.laneHeight - 2 * gapOf(scene)];
  }

  private x(ms: number): number {
    return Math.max(-9, Math.min(this.scene.width + 9, this.scene.xOf(ms)));
  }

  private line(ms: number, top: number, color: string, dash: number[] = []): void {
    const { context } = this;
    const x = Math.min(Math.round(this.x(ms)), ms <= this.scene.range.to ? this.scene.width - 1 : Infinity) + 0.5;
    context.strokeStyle = color;
    context.setLineDash(dash);
    context.stroke(new Path2D(`M${x} ${top}V${this.scene.height}`));
    context.setLineDash([]);
  }

  private axis(): void {
    const { context, colors } = this;
    const { range, width, xOf } = this.scene;
    const stepMs = roundStep((TICK_WIDTH * (range.to - range.from)) / width);
    context.fillStyle = colors.muted;
    for (let tick = Math.ceil(range.from / stepMs); tick * stepMs < range.to; tick++) {
      const label = formatMoment(tick * stepMs, stepMs);
      const x = xOf(tick * stepMs) + 4;
      this.line(tick * stepMs, 20, colors.border);
      if (x + context.measureText(label).width <= width) context.fillText(label, x, 27);
    }
  }

  private spans(row: Row): void {
    const { context, colors, scene } = this;
    const { spans } = row;
    for (let i = spanAfter(row, scene.range.from); i < spans.length && spans[i]!.start < scene.range.to; i++) {
      const span = spans[i]!;
      const [x, y, width, height] = this.box(row, span.start, endOf(span));
      context.fillStyle = colors.phases[span.phase]!;
      // Neighbours of one colour stay apart, and the thinnest span still shows.
      context.fillRect(x, y, width > 4 ? width - 0.75 : Math.max(0.5, width), height);
      if (width < 60 || height < 14) continue;
      const room = width - 12 + Math.min(0, x);
      const label = [spanName(span), subjectName(span)].find((text) => context.measureText(text).width < room);
      context.fillStyle = span.phase === Phase.map ? '#fff' : '#000';
      context.fillText(label ?? '', Math.max(0, x) + 6, y + height / 2 + 0.5);
    }
  }

  /** Hatched, in the colour of the work that the evaluator had begun when it was last heard. */
  private unreported(): void {
    const { context, colors } = this;
    for (const { rows } of this.scene.lanes) {
      const row = rows[0]!;
      const [x, y, width, height] = this.box(row, row.through, row.to);
      if (rows.length > 1 || width < 1) continue;
      const last = row.spans.at(-1);
      context.save();
      context.beginPath();
      context.rect(x, y, width, height);
      context.clip();
      context.beginPath();
      for (let at = x - height; at < x + width; at += 6) {
        context.moveTo(at, y + height);
        context.lineTo(at + height, y);
      }
      context.strokeStyle = last?.count === 0 ? colors.phases[last.phase]! : colors.muted;
      context.stroke();
      context.restore();
    }
  }

  /** Each label is on the side of its line that has room, and is shortened if neither has. */
  private bounds(): void {
    const { context, colors, scene } = this;
    const { makespanMs, criticalPathBoundMs, areaBoundMs } = boundsOf(scene.trace);
    const bounds = { makespan: makespanMs, 'critical-path bound': criticalPathBoundMs, 'area bound': areaBoundMs };
    const shown = Object.entries(bounds)
      .filter(([, ms]) => scene.range.from <= ms && ms <= scene.range.to)
      .sort((a, b) => a[1] - b[1]);
    let taken = 0;
    context.fillStyle = colors.muted;
    shown.forEach(([name, ms], i) => {
      const [x, next] = [scene.xOf(ms), scene.xOf(shown[i + 1]?.[1] ?? scene.range.to)];
      const widthOf = (text: string): number => context.measureText(text).width + 10;
      const label = [name, SHORT_NAMES[name]!].find((text) => widthOf(text) <= Math.max(x - taken, next - x)) ?? '';
      const left = x - widthOf(label) >= taken ? x - widthOf(label) : x;
      this.line(ms, 2, colors.muted, [2, 3]);
      context.fillText(label, left + 5, 8);
      taken = label && left === x ? x + widthOf(label) : x;
    });
  }

  private failures(): void {
    const { context, colors, scene } = this;
    const { recoveries, failures, drivers } = scene.trace;
    context.fillStyle = colors.red;
    for (const { from, to } of recoveries) {
      const [left, width] = [this.x(from), Math.max(1, this.x(to) - this.x(from))];
      context.fillRect(left, AXIS_HEIGHT - 4, width, 4);
      context.globalAlpha = 0.16;
      context.fillRect(left, AXIS_HEIGHT, width, scene.height);
      context.globalAlpha = 1;
    }
    for (const { at } of drivers.slice(1)) this.line(at, AXIS_HEIGHT - 4, colors.text);
    for (const { at, row } of failures) {
      this.line(at, AXIS_HEIGHT - 4, colors.red);
      const top = row && scene.yOf(row);
      const y = top === undefined ? AXIS_HEIGHT - 4 : top + scene.laneHeight / 2;
      this.outline(new Path2D(`M${this.x(at) - 4.5} ${y - 4.5}l9 9m0 -9l-9 9`), colors.red, 2.5);
    }
  }

  /** An arrow from the giver's lane to the taker's. */
  private moves(): void {
    const { scene } = this;
    for (const { at, from, to } of scene.trace.moves) {
      const middleOf = (row: Row): number =>
        (scene.yOf(row) ?? -scene.laneHeight / 2 + AXIS_HEIGHT) + scene.laneHeight / 2;
      if (scene.yOf(from) === undefined && scene.yOf(to) === undefined) continue;
      const [x, tail, head] = [this.x(at), middleOf(from), middleOf(to)];
      const barb = head < tail ? 5 : -5;
      this.outline(new Path2D(`M${x} ${tail}V${head}m-4 ${barb}l4 ${-barb}l4 ${barb}`), this.colors.text, 2);
    }
  }

  private path(): void {
    const { scene } = this;
    const shape = new Path2D();
    let last: [x: number, y: number] | undefined;
    for (const { row, span } of scene.path) {
      if (scene.yOf(row) === undefined) {
        last = undefined;
        continue;
      }
      const [x, y, width, height] = this.box(row, span.start, endOf(span));
      if (last) {
        shape.moveTo(Math.min(x, last[0]), last[1]);
        shape.lineTo(x, y + height / 2);
      }
      shape.rect(x, y, width, height);
      last = [x + width, y + height / 2];
    }
    this.outline(shape, this.colors.text, 1.5);
  }

  private outliers(): void {
    const { scene, context, colors } = this;
    const { range, xOf } = scene;
    const leastMs = (VISIBLE_EXCESS * (range.to - range.from)) / scene.width;
    const visible = scene.outliers.filter(({ span, medianMs }) => span.duration - medianMs * span.count >= leastMs);
    const taken = new Set<string>();
    context.fillStyle = colors.text;
    for (const { row, span } of [...scene.worst, ...visible]) {
      const top = scene.yOf(row);
      if (top === undefined || endOf(span) < range.from || span.start > range.to) continue;
      const x = xOf((Math.max(range.from, span.start) + Math.min(range.to, endOf(span))) / 2);
      const place = `${top} ${Math.round(x / 7)}`;
      if (taken.has(place)) continue;
      taken.add(place);
      const mark = new Path2D(`M${x - 3} ${top + Math.max(0, gapOf(scene) - 5)}h6l-3 5z`);
      this.outline(mark, colors.text, 0.01);
      context.fill(mark);
    }
  }

  /** With a halo, so that it stands out from any phase. */
  private outline(shape: Path2D, color: string, width: number): void {
    const { context } = this;
    context.save();
    context.lineCap = context.lineJoin = 'round';
    context.strokeStyle = this.colors.surface;
    context.lineWidth = width + 2;
    context.stroke(shape);
    context.strokeStyle = color;
    context.lineWidth = width;
    context.stroke(shape);
    context.restore();
  }
}
