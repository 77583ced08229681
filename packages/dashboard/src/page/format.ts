import { plural as plainPlural } from '#text';
import { rangesOf } from '#trace/words.js';

const GROUPED = new Intl.NumberFormat('en', { maximumSignificantDigits: 17 });

export function plural(count: number, noun: string): string {
  return plainPlural(count, noun, formatNumber(count));
}

/** Whole numbers in full, others to `digits` significant digits. Text, such as "NaN", passes through. */
export function formatNumber(value: number | string, digits = 5): string {
  if (typeof value !== 'number') return String(value);
  const size = Math.abs(value);
  if (size !== 0 && (size < 1e-4 || size >= 1e12)) return Number(value.toPrecision(digits)).toExponential();
  return GROUPED.format(size >= 10 ** digits ? Math.round(value) : Number(value.toPrecision(digits)));
}

export function formatBytes(bytes: number): string {
  const power = Math.min(3, Math.floor(Math.log10(Math.max(1, bytes)) / 3));
  return `${formatNumber(bytes / 1000 ** power, 2)} ${['B', 'kB', 'MB', 'GB'][power]}`;
}

const shifted = (ms: number): string => new Date(ms - new Date(ms).getTimezoneOffset() * 60_000).toJSON() ?? '';

/** The local date and time, to the second. */
export const formatTime = (ms: number): string => shifted(ms).slice(0, 19).replace('T', ' ');

/** The local time of day, to the millisecond. */
export const formatClock = (ms: number): string => shifted(ms).slice(11, 23);

/** Such as "update" or "partitions 0–3, 7". */
export function formatTasks(tasks: (number | string)[]): string {
  const partitions = tasks.filter((task) => typeof task === 'number').sort((a, b) => a - b);
  const list = rangesOf(partitions).join(', ');
  const named = tasks.filter((task) => typeof task === 'string');
  return [...named, ...(list ? [`partition${partitions.length > 1 ? 's' : ''} ${list}`] : [])].join(', ');
}

/** A string as it is, and anything else as JSON. */
export const formatValue = (value: unknown): string => (typeof value === 'string' ? value : JSON.stringify(value));

export const shorten = (text: string, length: number): string =>
  text.length > length ? `${text.slice(0, length - 1)}…` : text;

/** Cuts each text to `length`, so that different ones stay different. */
export function shortenApart(texts: readonly string[], length: number): string[] {
  const room = Math.floor(length);
  const sharedWith = (text: string, other: string): number => {
    let count = 0;
    while (count < text.length && text[count] === other[count]) count++;
    return count;
  };
  const cut = texts.map((text) => {
    const shared = Math.max(0, ...texts.map((other) => (other === text ? 0 : sharedWith(text, other))));
    if (text.length <= room || shared < room - 1) return shorten(text, room);
    // It starts a little before the place where it parts from the text that is most like it.
    return shorten(`…${text.slice(Math.min(shared - 2, text.length - room + 1))}`, room);
  });
  const isAmbiguous = (i: number): boolean => cut.some((other, j) => other === cut[i] && texts[j] !== texts[i]);
  return cut.map((text, i) => (isAmbiguous(i) ? `${i + 1}: ${shorten(text, room - 3)}` : text));
}
