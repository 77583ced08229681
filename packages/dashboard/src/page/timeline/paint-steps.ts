import { aggregate, knownMs } from '#trace/busy.js';
import { PHASES } from '#trace/steps.js';
import type { Colors } from './colors.js';
import { AXIS_HEIGHT } from './scene.js';
import type { Scene } from './scene.js';

/** The space above and below a lane's bars. */
export const gapOf = ({ laneHeight }: Scene): number => (laneHeight > 20 ? 6 : laneHeight > 13 ? 3 : 1);

/**
 * In each time step, a lane's phases are stacked from the bottom, each as high as its share of the step. They are drawn
 * as an image a pixel wide for each step, which is far quicker than as rectangles.
 */
export function paintSteps(context: CanvasRenderingContext2D, scene: Scene, colors: Colors): void {
  const { trace, lanes, range, stepMs, laneHeight, detailed, xOf } = scene;
  const from = Math.floor(range.from / stepMs) * stepMs;
  const count = Math.max(1, Math.ceil((range.to - from) / stepMs));
  const image = new ImageData(count, lanes.length * laneHeight);
  const channels = colors.phases.map((color) => channelsOf(context, color));
  const gap = gapOf(scene);
  const barHeight = laneHeight - 2 * gap;
  /** Red, green, blue and cover, for each pixel of a bar from the bottom. */
  const bar = new Float32Array(4 * barHeight);
  const clip = new Path2D();

  lanes.forEach(({ rows }, lane) => {
    const drawn = detailed ? rows.map((row) => ({ ...row, spans: [], through: row.detailFrom })) : rows;
    for (const row of drawn) {
      const [left, right] = [Math.max(0, xOf(row.from)), Math.min(scene.width, xOf(row.through))];
      if (right > left) clip.rect(left, AXIS_HEIGHT + lane * laneHeight, right - left, laneHeight);
    }
    const cells = aggregate(trace, drawn, { from, to: from + count * stepMs }, count);
    for (let step = 0; step < count; step++) {
      const known = knownMs(drawn, { from: from + step * stepMs, to: from + (step + 1) * stepMs });
      if (known === 0) continue;
      bar.fill(0);
      for (let phase = 0, low = 0; phase < PHASES; phase++) {
        const high = Math.min(barHeight, low + (barHeight * cells[step * PHASES + phase]!) / known);
        for (let y = Math.floor(low); y < high && high > low; y++) {
          const cover = Math.min(high, y + 1) - Math.max(low, y);
          for (let channel = 0; channel < 4; channel++) bar[4 * y + channel]! += cover * channels[phase]![channel]!;
        }
        low = high;
      }
      for (let y = 0; y < barHeight && bar[4 * y + 3]! > 0; y++) {
        const at = 4 * (((lane + 1) * laneHeight - gap - 1 - y) * count + step);
        for (let channel = 0; channel < 3; channel++)
          image.data[at + channel] = bar[4 * y + channel]! / bar[4 * y + 3]!;
        image.data[at + 3] = 255 * bar[4 * y + 3]!;
      }
    }
  });

  const source = new OffscreenCanvas(image.width, image.height);
  source.getContext('2d')!.putImageData(image, 0, 0);
  context.save();
  context.clip(clip);
  context.imageSmoothingEnabled = false;

  const [left, right] = [xOf(from), xOf(from + count * stepMs)];
  context.drawImage(source, left, AXIS_HEIGHT, right - left, image.height);
  context.restore();
}

/** A context gives any opaque colour back as #rrggbb. */
function channelsOf(context: CanvasRenderingContext2D, color: string): number[] {
  context.fillStyle = color;
  const hex = context.fillStyle;
  return [...[1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16)), 1];
}
