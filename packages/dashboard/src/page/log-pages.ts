import type { LogPage } from '../views/logs.js';

const MAX_LINES = 4000;

/** `shown` followed by `newer`, or `newer` alone if the log has outrun the reader or begun again. */
export function append(shown: LogPage | undefined, newer: LogPage): LogPage {
  const kept = shown && newer.start <= shown.end ? shown.lines.filter(({ at }) => at < newer.start) : [];
  const lines = [...kept, ...newer.lines].slice(-MAX_LINES);
  return { ...newer, lines, start: lines[0]?.at ?? newer.start };
}

/** `older` followed by `shown`, whose last lines make room if they must. */
export function prepend(older: LogPage, shown: LogPage): LogPage {
  if (shown.start <= older.start) return shown;
  const all = [...older.lines, ...shown.lines];
  return { ...shown, lines: all.slice(0, MAX_LINES), start: older.start, end: all[MAX_LINES]?.at ?? shown.end };
}
