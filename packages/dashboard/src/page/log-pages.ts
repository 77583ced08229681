import type { LogPage, LogRange } from '../views/logs.js';

const MAX_LINES = 4000;
/** Of a page that is cut from a report's log. */
const PAGE_LINES = 1000;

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

/** What a server would answer, out of all that a report holds of a log. */
export function pageOf(held: LogPage, { before = Infinity, from }: LogRange): LogPage {
  const place = (byte: number): number => held.lines.filter(({ at }) => at < byte).length;
  const first = from === undefined ? Math.max(0, place(before) - PAGE_LINES) : place(from);
  const next = from === undefined ? place(before) : first + PAGE_LINES;
  const [start, end] = [held.lines[first]?.at ?? held.end, held.lines[next]?.at ?? held.end];
  return { ...held, lines: held.lines.slice(first, next), start, end, leftOut: held.start };
}
