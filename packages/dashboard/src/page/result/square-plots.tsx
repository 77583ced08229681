// Plots whose two axes have one scale, so that the diagonal means something.
import type { ComponentChildren } from 'preact';
import { useRef } from 'preact/hooks';
import type { Points, Sample } from '#ml/metrics/points.js';
import { useWidth } from '../canvas.js';
import { formatNumber } from '../format.js';
import { Card } from '../parts.js';
import { extentOf, scaleOf } from '../scale.js';
import type { Scale } from '../scale.js';

const [MAX_SIDE, TOP, RIGHT, BOTTOM, DIGIT_WIDTH] = [320, 8, 20, 42, 7];

type Place = (x: number, y: number) => [left: number, top: number];

export function Roc({ curves, positive }: { curves: Points<number[]>[]; positive?: string | number }) {
  const note = [
    positive !== undefined && `The positive class is ${JSON.stringify(positive)}.`,
    curves.length > 1 && `Each of ${curves.length} folds has a curve.`,
    'The diagonal is guessing.',
  ];
  const draw = (place: Place) =>
    curves.map(({ x, y }, i) => <polyline key={i} points={x.flatMap((_, j) => place(x[j]!, y[j]!)).join(' ')} />);
  return (
    <SquarePlot
      title="ROC curve"
      axes={['false positive rate', 'true positive rate']}
      scale={scaleOf(0, 1)}
      draw={draw}
    >
      {note.filter(Boolean).join(' ')}
    </SquarePlot>
  );
}

export function Predictions({ sample: { rows, x, y } }: { sample: Sample<number[]> }) {
  const finite = [...x.keys()].filter((i) => Number.isFinite(x[i]) && Number.isFinite(y[i]));
  const draw = (place: Place) =>
    finite.map((i) => {
      const [left, top] = place(x[i]!, y[i]!);
      return (
        <circle key={i} cx={left} cy={top} r={2.75}>
          <title>{`true ${formatNumber(x[i]!)}, predicted ${formatNumber(y[i]!)}`}</title>
        </circle>
      );
    });
  const scale = scaleOf(...(extentOf([...x, ...y]) ?? [0, 1]));
  return (
    <SquarePlot title="Predicted against true values" axes={['true', 'predicted']} scale={scale} draw={draw}>
      {finite.length < rows && `These are ${finite.length} of the ${formatNumber(rows)} held-out rows. `}A perfect model
      lies on the diagonal.
    </SquarePlot>
  );
}

interface SquareProps {
  title: string;
  axes: [x: string, y: string];
  scale: Scale;
  draw: (place: Place) => ComponentChildren;
  /** A note under the plot. */
  children: ComponentChildren;
}

function SquarePlot({ title, axes, scale: { place, ticks }, draw, children }: SquareProps) {
  const box = useRef<HTMLDivElement>(null);
  const labelWidth = DIGIT_WIDTH * Math.max(...ticks.map(({ label }) => label.length));
  const left = 28 + labelWidth;
  const side = Math.max(100, Math.min(MAX_SIDE, useWidth(box) - left - RIGHT));
  const [x, y] = [(at: number) => left + at * side, (at: number) => TOP + (1 - at) * side];
  const stride = Math.ceil((labelWidth * ticks.length) / side);
  return (
    <Card title={title}>
      <div ref={box} class="square">
        <svg width={left + side + RIGHT} height={TOP + side + BOTTOM} role="img" aria-label={title}>
          {ticks.map(({ at, label }, i) => (
            <g key={at}>
              <path d={`M${x(at)} ${y(0)}V${y(1)}M${x(0)} ${y(at)}H${x(1)}`} />
              {i % stride === 0 && (
                <text x={x(at)} y={y(0) + 17} text-anchor="middle">
                  {label}
                </text>
              )}
              <text x={x(0) - 7} y={y(at) + 4} text-anchor="end">
                {label}
              </text>
            </g>
          ))}
          <path class="diagonal" d={`M${x(0)} ${y(0)}L${x(1)} ${y(1)}`} />
          <text x={x(0.5)} y={y(0) + 36} text-anchor="middle">
            {axes[0]}
          </text>
          <text transform={`translate(11 ${y(0.5)}) rotate(-90)`} text-anchor="middle">
            {axes[1]}
          </text>
          {draw((across, up) => [x(place(across)), y(place(up))])}
        </svg>
      </div>
      <p class="muted note">{children}</p>
    </Card>
  );
}
