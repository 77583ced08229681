import { MAX_COMPARED } from '../../limits.js';
import type { Row } from '../../views/listing.js';
import { plural } from '../format.js';
import { linkToCompare, useQuery } from '../route.js';

/** The runs that are ticked for comparing. They stay so when the filter hides them. */
export interface Ticks {
  runIds: string[];
  allows: (row: Row) => boolean;
  toggle: (row: Row) => void;
  clear: () => void;
}

const allows = ({ kind, status }: Row): boolean => !kind && status !== 'unreadable';

export function useTicks(runs: Row[]): Ticks {
  const [text, setText] = useQuery('ticked');
  const runIds = text.split(' ').filter((ticked) => runs.some(({ runId }) => runId === ticked));
  const toggle = (row: Row): void => {
    const others = runIds.filter((runId) => runId !== row.runId);
    if (allows(row)) setText((others.length < runIds.length ? others : [...others, row.runId]).join(' '));
  };
  return { runIds, allows, toggle, clear: () => setText('') };
}

/** It stays in view, since the ticks may be far down the list. */
export function TickBar({ ticks: { runIds, clear } }: { ticks: Ticks }) {
  const count = runIds.length;
  if (count === 0) return null;
  return (
    <div class="card toolbar tick-bar">
      {count < 2 && <span>Tick another run, to see them side by side.</span>}
      {count > MAX_COMPARED && (
        <span>
          {count} runs are ticked, and {MAX_COMPARED} at most can be compared.
        </span>
      )}
      {count >= 2 && count <= MAX_COMPARED && <a href={linkToCompare(runIds)}>Compare {plural(count, 'run')}</a>}
      <button onClick={clear}>Untick all</button>
    </div>
  );
}
