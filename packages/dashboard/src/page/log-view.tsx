import './log-view.css';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { LogLine, LogPage } from '../views/logs.js';
import { formatBytes, formatClock } from './format.js';
import { append, prepend } from './log-pages.js';
import { Card, Notice } from './parts.js';
import { embedded, request } from './source.js';
import { repeat } from './use-view.js';

const TONES: Record<string, string> = { warn: 'warn', stderr: 'warn', error: 'bad', fatal: 'bad' };

/** The end of one log, followed as it grows. Reading further back pauses that. */
export function LogView({ runId, name, title, live }: { runId: string; name: string; title: string; live: boolean }) {
  const [page, setPage] = useState<LogPage>();
  const [error, setError] = useState<string>();
  const [following, setFollowing] = useState(true);
  const box = useRef<HTMLDivElement>(null);
  const atBottom = useRef(true);
  const end = useRef<number | undefined>(undefined);
  end.current = page?.end;

  const load = (range: string, use: (answer: LogPage) => void): Promise<void> =>
    request<LogPage>(`runs/${runId}/log?name=${name}${range}`).then(
      (answer) => (setError(undefined), use(answer)),
      ({ message }: Error) => setError(message),
    );
  useEffect(() => {
    if (!following) return undefined;
    const poll = (stopped: () => boolean) =>
      load(end.current === undefined ? '' : `&after=${end.current}`, (newer) => {
        if (!stopped()) setPage((shown) => append(shown, newer));
      });
    return repeat(poll, () => (live ? 1000 : undefined));
  }, [live, following]);
  useLayoutEffect(() => {
    if (following && atBottom.current) box.current!.scrollTop = box.current!.scrollHeight;
  }, [page]);

  const readEarlier = (): void => {
    setFollowing(false);
    void load(`&before=${page!.start}`, (older) => setPage((shown) => shown && prepend(older, shown)));
  };
  const follow = (): void => {
    atBottom.current = true;
    setPage(undefined);
    setFollowing(true);
  };
  const earlier = page && page.start > 0 ? formatBytes(page.start) : undefined;
  const controls = (
    <div class="toolbar chart-controls">
      {earlier && embedded && <span class="muted">The report leaves out the first {earlier}.</span>}
      {earlier && !embedded && <button onClick={readEarlier}>Read earlier ({earlier})</button>}
      {!following && <button onClick={follow}>Go to the end</button>}
    </div>
  );
  return (
    <Card title={title} aside={controls}>
      {error && <Notice tone="bad">{error}</Notice>}
      <div
        ref={box}
        class="log mono"
        role="log"
        aria-label={`Log of ${title}`}
        tabIndex={0}
        onScroll={({ currentTarget: it }) => (atBottom.current = it.scrollTop + it.clientHeight >= it.scrollHeight - 8)}
      >
        {page?.lines.map((line) => (
          <Line key={line.at} {...line} />
        ))}
        {page?.bytes === 0 && <span class="muted">The log is empty.</span>}
      </div>
    </Card>
  );
}

function Line({ time, level, text }: LogLine) {
  return (
    <div>
      {time !== undefined && <span class="muted">{formatClock(time)}</span>}
      {level && <span class={`level ${TONES[level] ?? 'quiet'}`}>{level}</span>}
      <span class="text">{text}</span>
    </div>
  );
}
