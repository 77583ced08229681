const ISO =
  /^(\d{4})[-/](\d\d)(?:[-/](\d\d)(?:[T ](\d\d)(?::(\d\d)(?::(\d\d)([.,]\d+)?)?)? ?(?:Z|UTC|([+-])(\d\d):?(\d\d)?)?)?)?$/i;
// With the month as a word, the order of day and month is beyond doubt: Jun 12 1998, 12-Jun-1998.
const WORDED = /^(?:(\d\d?)[ -])?([a-z]{3,9})\.?[ -](?:(\d\d?),? )?(\d{4})$/i;
const MONTHS = 'january february march april may june july august september october november december'.split(' ');
const HOUR = 3600;
const DAY = 24 * HOUR;

export interface Moment {
  /** Since 1970. */
  readonly seconds: number;
  /** How many seconds the clock that it was written by is ahead of UTC. */
  readonly offset: number;
}

/** The moment in a `Date` or in text. Text with no offset is in UTC, so that no machine's time zone has a say. */
export function momentOf(cell: unknown): Moment | undefined {
  if (cell instanceof Date) {
    const ms = cell.getTime();
    return Number.isNaN(ms) ? undefined : { seconds: Math.trunc(ms / 1000) + (ms % 1000) / 1000, offset: 0 };
  }
  if (typeof cell !== 'string') return undefined;
  const text = cell.trim();
  const match = ISO.exec(text) ?? ISO.exec(wordedAsIso(text));
  if (!match) return undefined;
  const part = (i: number, otherwise = 0) => (match[i] ? Number(match[i]) : otherwise);
  const date = new Date(0);
  // A day that the month lacks would move the date into the next.
  const midnight = date.setUTCFullYear(part(1), part(2) - 1, part(3, 1)) / 1000;
  if (date.getUTCMonth() !== part(2) - 1 || part(4) > 24 || part(5) > 59 || part(6) > 60 || part(9) > 23)
    return undefined;
  const offset = (match[8] === '-' ? -1 : 1) * (part(9) * HOUR + part(10) * 60);
  const fraction = match[7] ? Number(`.${match[7].slice(1)}`) : 0;
  return { seconds: midnight + part(4) * HOUR + part(5) * 60 + part(6) - offset + fraction, offset };
}

function wordedAsIso(text: string): string {
  const [, before, word, after, year] = WORDED.exec(text) ?? [];
  if (!word || !before === !after) return '';
  const month = MONTHS.findIndex((name) => name.startsWith(word.toLowerCase())) + 1;
  return `${year}-${String(month).padStart(2, '0')}-${(before ?? after)!.padStart(2, '0')}`;
}

/** Writes the `DATE_PARTS`. Month, weekday and hour are those on the moment's own clock. */
export function writeDate({ seconds, offset }: Moment, into: Float64Array, at: number): void {
  const local = Math.floor(seconds + offset);
  const day = Math.floor(local / DAY);
  into[at] = seconds;
  into[at + 1] = new Date(local * 1000).getUTCMonth() + 1;
  // 1970 began on a Thursday.
  into[at + 2] = ((day % 7) + 10) % 7;
  into[at + 3] = Math.floor((local - day * DAY) / HOUR);
}
