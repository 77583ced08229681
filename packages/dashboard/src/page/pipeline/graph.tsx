import './graph.css';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Step } from '#store/workflow/records.js';
import { linkTo } from '../route.js';
import { Status, lookOf } from '../status.js';
import { layOut } from './layout.js';
import type { Place } from './layout.js';

const [WIDTH, HEIGHT, COLUMN, ROW, ARROW] = [176, 62, 232, 80, 7];

export function Graph({ runId, steps, chosen }: { runId: string; steps: Step[]; chosen?: string }) {
  const { places, edges, columns, height } = layOut(steps);
  const size = { width: `${Math.max(0, (columns - 1) * COLUMN + WIDTH)}px`, height: `${height * ROW}px` };
  const view = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => revealChosen(view.current!), [chosen]);
  return (
    <div ref={view} class="graph">
      <nav aria-label="Graph of steps" style={size}>
        <svg style={size} aria-hidden="true">
          {edges.map(({ from, to, route }) => (
            <path key={`${from} ${to}`} class={from === chosen || to === chosen ? 'near' : ''} d={pathOf(route)} />
          ))}
        </svg>
        {steps.map(({ name, kind, status }) => {
          const { column, y } = places.get(name)!;
          const box = {
            left: `${column * COLUMN}px`,
            top: `${y * ROW - HEIGHT / 2}px`,
            width: `${WIDTH}px`,
            height: `${HEIGHT}px`,
          };
          return (
            <a
              key={name}
              class={lookOf(status)[1]}
              href={linkTo(runId, 'steps', name)}
              title={name}
              aria-current={name === chosen ? 'true' : undefined}
              style={box}
            >
              <strong>{name}</strong> <Status status={status} /> <span class="muted">{kind}</span>
            </a>
          );
        })}
      </nav>
    </div>
  );
}

/** Scrolls the graph alone, and only if the chosen step is out of its view. */
function revealChosen(view: HTMLElement): void {
  const step = view.querySelector('[aria-current]')?.getBoundingClientRect();
  const { left, right, top, bottom } = view.getBoundingClientRect();
  if (!step || (step.left >= left && step.right <= right && step.top >= top && step.bottom <= bottom)) return;
  view.scrollBy((step.left + step.right - left - right) / 2, (step.top + step.bottom - top - bottom) / 2);
}

function pathOf([start, ...rest]: Place[]): string {
  let previous = start!.y * ROW;
  const bend = (COLUMN - WIDTH) / 2;
  const legs = rest.map(({ column, y }, i) => {
    const [left, middle, from] = [column * COLUMN, y * ROW, previous];
    previous = middle;
    const curve = `C${left - bend} ${from} ${left - bend} ${middle} ${left - ARROW} ${middle}`;
    return i < rest.length - 1 ? `${curve}H${left + WIDTH}` : `${curve}H${left - 1}m-6 -4l6 4l-6 4`;
  });
  return `M${start!.column * COLUMN + WIDTH} ${start!.y * ROW}${legs.join('')}`;
}
