import { useRef, useState } from 'preact/hooks';
import type { LogFile } from '../../views/logs.js';
import { formatBytes } from '../format.js';
import { LogView } from '../log-view.js';
import { Empty, Loading } from '../parts.js';
import { linkTo } from '../route.js';
import { useView } from '../use-view.js';

const MAX_LISTED = 200;

const labelOf = (task: string): string => task.replace('-', ' ');

export function Logs({ runId, live, choice }: { runId: string; live: boolean; choice?: string }) {
  const { data, error } = useView<LogFile[]>(`runs/${runId}/logs`, live ? 2000 : undefined);
  const [filter, setFilter] = useState('');
  // A log that appears later must not take the place of the one that is being read.
  const first = useRef<string | undefined>(undefined);
  if (!data) return <Loading error={error} />;
  if (data.length === 0) {
    return (
      <Empty title="Nothing has been logged">
        What tasks print, or give to <code>context.logger</code>, appears here.
      </Empty>
    );
  }
  const tasks = data.map(({ name, bytes }) => ({ task: name.replace(/\.jsonl$/, ''), bytes }));
  const chosen = choice ?? (first.current ??= tasks[0]!.task);
  const matching = tasks.filter(({ task }) => labelOf(task).includes(filter.trim()));
  return (
    <div class="logs">
      <nav class="card log-list" aria-label="Tasks">
        {tasks.length > 12 && (
          <input
            type="search"
            aria-label="Find a task"
            placeholder="Find a task"
            onInput={(event) => setFilter(event.currentTarget.value)}
          />
        )}
        {matching.slice(0, MAX_LISTED).map(({ task, bytes }) => (
          <a key={task} href={linkTo(runId, 'logs', task)} aria-current={task === chosen ? 'page' : undefined}>
            {labelOf(task)} <span class="muted">{formatBytes(bytes)}</span>
          </a>
        ))}
        {matching.length > MAX_LISTED && <p class="muted">and {matching.length - MAX_LISTED} more</p>}
      </nav>
      {tasks.some(({ task }) => task === chosen) ? (
        <LogView key={chosen} runId={runId} name={`${chosen}.jsonl`} title={labelOf(chosen)} live={live} />
      ) : (
        <Empty title={`Nothing from ${labelOf(chosen)}`} />
      )}
    </div>
  );
}
