import type { RefObject } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { idleness } from '#trace/busy.js';
import { formatShare } from '#trace/words.js';
import { useScheme, useWidth } from '../canvas.js';
import { readColors } from './colors.js';
import { listen } from './gestures.js';
import type { Moves } from './gestures.js';
import { hoverAt } from './hover.js';
import { paint } from './paint.js';
import { AXIS_HEIGHT, sceneOf } from './scene.js';
import type { Content, Scene } from './scene.js';

interface Props {
  content: Content;
  moves: Pick<Moves, 'zoom' | 'pan' | 'reset'>;
  onRound: (round: number) => void;
}

export function Gantt({ content, moves, onRound }: Props) {
  const plot = useRef<HTMLDivElement>(null);
  const canvas = useRef<HTMLCanvasElement>(null);
  const width = useWidth(plot);
  const scene = useMemo(() => sceneOf(content, width), [content, width]);
  const { height, laneHeight } = scene;
  const [pointer, point] = useState<{ x: number; y: number }>();
  const hover = pointer && hoverAt(scene, pointer.x, pointer.y);

  const latest = useRef<Moves>(null);
  latest.current = {
    ...moves,
    point,
    choose({ x, y }) {
      const round = hoverAt(scene, x, y)?.span?.round;
      if (round) onRound(round);
    },
  };
  useLayoutEffect(() => listen(canvas.current!, () => latest.current!), []);

  usePainting(canvas, scene);

  const sizes = { '--lane': `${laneHeight}px`, '--axis': `${AXIS_HEIGHT}px` };
  const flipped = pointer && pointer.x > width / 2;
  return (
    <div class={laneHeight > 20 ? 'gantt roomy' : 'gantt'} style={sizes}>
      <Idleness content={content} />
      <div class="plot" ref={plot}>
        <canvas
          ref={canvas}
          tabIndex={0}
          role="application"
          aria-label="Timeline. Plus and minus zoom, the arrow keys pan, and 0 shows the whole run."
          style={{ height: `${height}px` }}
        />
        {hover && (
          <div
            class="tooltip"
            role="status"
            style={{
              top: `${pointer.y + 16}px`,
              left: flipped ? 'auto' : `${pointer.x + 12}px`,
              right: flipped ? `${width - pointer.x + 12}px` : 'auto',
            }}
          >
            <strong>{hover.lines[0]}</strong>
            {hover.lines.slice(1).map((line) => `\n${line}`)}
          </div>
        )}
      </div>
    </div>
  );
}

function usePainting(canvas: RefObject<HTMLCanvasElement | null>, scene: Scene): void {
  const { width, height } = scene;
  const colors = useMemo(readColors, [useScheme()]);
  useLayoutEffect(() => {
    if (width === 0) return undefined;
    // Several moves may come between two frames.
    const frame = requestAnimationFrame(() => {
      const element = canvas.current!;
      const [across, down] = [Math.round(width * devicePixelRatio), Math.round(height * devicePixelRatio)];
      // Setting a size, even the same one, takes a new buffer.
      if (element.width !== across || element.height !== down) [element.width, element.height] = [across, down];
      const context = element.getContext('2d')!;
      context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
      paint(context, scene, colors);
    });
    return () => cancelAnimationFrame(frame);
  }, [scene, colors]);
}

function Idleness({ content: { trace, lanes, range } }: { content: Content }) {
  const idle = useMemo(() => lanes.map(({ rows }) => idleness(trace, rows, range)), [trace, lanes, range]);
  return (
    <table aria-label="Idleness">
      <thead>
        <tr>
          <th scope="col">Row</th>
          <th scope="col">Idle</th>
        </tr>
      </thead>
      <tbody>
        {lanes.map(({ key, name, shortName, detail }, i) => (
          <tr key={key}>
            <th scope="row" title={`${name}: ${detail}`}>
              <span class="name">{name}</span>
              <span class="short-name">{shortName}</span>
              <span class="detail muted">{detail}</span>
            </th>
            <td>{idle[i] === undefined ? '–' : formatShare(idle[i])}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
