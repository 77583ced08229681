import './log-view.css';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { LogLine } from '../views/logs.js';
import { formatBytes, formatClock } from './format.js';
import { Card, Notice } from './parts.js';
import { useLog } from './use-log.js';
import type { Log } from './use-log.js';

const TONES: Record<string, string> = { warn: 'warn', stderr: 'warn', error: 'bad', fatal: 'bad' };

/** The end of one log, followed as it grows. Scrolling up pauses that, and scrolling down reads on. */
export function LogView({ runId, name, title, live }: { runId: string; name: string; title: string; live: boolean }) {
  const log = useLog(runId, name, live);
  const { page, error, following } = log;
  const box = useRef<HTMLDivElement>(null);
  /** The line to keep at the foot of the box when the page next changes. */
  const foot = useRef<number | undefined>(undefined);
  useLayoutEffect(() => {
    const element = box.current!;
    const line = element.querySelector<HTMLElement>(`[data-at="${foot.current}"]`);
    if (following) element.scrollTop = element.scrollHeight;
    else if (line) element.scrollTop = line.offsetTop + line.offsetHeight - element.clientHeight;
    foot.current = undefined;
  }, [page]);

  const onScroll = ({ scrollTop, clientHeight, scrollHeight }: HTMLElement): void => {
    if (scrollTop + clientHeight < scrollHeight - 8) return log.pause();
    if (following || !page) return;
    foot.current = page.lines.at(-1)?.at;
    log.readLater();
  };
  const readEarlier = (): void => {
    foot.current = page!.start;
    log.readEarlier();
  };
  return (
    <Card title={title} aside={<Controls log={{ ...log, readEarlier }} live={live} />}>
      {error && <Notice tone="bad">{error}</Notice>}
      <div
        ref={box}
        class="log mono"
        role="log"
        aria-label={`Log of ${title}`}
        tabIndex={0}
        onScroll={(event) => onScroll(event.currentTarget)}
      >
        {page?.lines.map((line) => (
          <Line key={line.at} {...line} />
        ))}
        {page?.bytes === 0 && <span class="muted">The log is empty.</span>}
      </div>
    </Card>
  );
}

function Controls({ log: { page, following, readEarlier, goToEnd }, live }: { log: Log; live: boolean }) {
  const { start = 0, leftOut = 0 } = page ?? {};
  return (
    <div class="toolbar chart-controls">
      {live && !following && <span class="muted">Paused while you read.</span>}
      {start > leftOut && <button onClick={readEarlier}>Read earlier ({formatBytes(start - leftOut)})</button>}
      {leftOut > 0 && <span class="muted">The report leaves out the first {formatBytes(leftOut)}.</span>}
      {!following && <button onClick={goToEnd}>Go to the end</button>}
    </div>
  );
}

function Line({ at, time, level, text }: LogLine) {
  return (
    <div data-at={at}>
      {time !== undefined && <span class="muted">{formatClock(time)}</span>}
      {level && <span class={`level ${TONES[level] ?? 'quiet'}`}>{level}</span>}
      <span class="text">{text}</span>
    </div>
  );
}
