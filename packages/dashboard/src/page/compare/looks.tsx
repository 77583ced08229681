import type { Line } from '../plot.js';
import { linkTo } from '../route.js';

const COLORS = ['--blue', '--orange', '--green', '--purple', '--red', '--sky', '--text', '--grey'];
const DASHES = [[], [7, 4], [2, 3], [9, 3, 2, 3]];

/** How the run in this place is drawn. */
export function lookOf(index: number): Required<Omit<Line, 'values'>> {
  return { color: COLORS[index % COLORS.length]!, dash: DASHES[Math.floor(index / COLORS.length) % DASHES.length]! };
}

/** A piece of a run's line, and its link. */
export function RunKey({ runId, index }: { runId: string; index: number }) {
  const { color, dash } = lookOf(index);
  return (
    <a class="run-key" href={linkTo(runId)}>
      <svg width={24} height={10} aria-hidden="true">
        <path d="M0 5h24" style={{ stroke: `var(${color})` }} stroke-width={3} stroke-dasharray={dash.join()} />
      </svg>
      {runId}
    </a>
  );
}
