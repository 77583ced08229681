// How runs are compared, sorted and found. The page shares it with the terminal, so it uses nothing of Node's.

export type Cell = number | string | undefined;
export type Cells = Record<string, number | string>;

export interface Compared {
  job?: string;
  params?: Cells;
  metrics?: Cells;
}

/** Made on first use, as it takes 15 ms and every command loads this module. */
let collator: Intl.Collator | undefined;

/** A user's name may be one that every object inherits, such as `constructor`. */
export const cellOf = (cells: Cells = {}, name: string): Cell => (Object.hasOwn(cells, name) ? cells[name] : undefined);

/** A stored metric as it sorts: an infinity is a number, and NaN has no place. */
export const rankOf = (metric: Cell): number | undefined => (Number.isNaN(Number(metric)) ? undefined : Number(metric));

/** The names in any of these, in the order in which they first appear. */
export function namesIn(all: readonly (Cells | undefined)[]): string[] {
  return [...new Set(all.flatMap((cells) => Object.keys(cells ?? {})))];
}

export function namesThatDiffer(all: readonly Cells[]): string[] {
  return namesIn(all).filter((name) => all.some((cells) => cellOf(cells, name) !== cellOf(all[0], name)));
}

/** The parameters that differ between runs of one job. Between two jobs, nearly all would. */
export function differingParams(runs: readonly Compared[]): string[] {
  const byJob = new Map<string | undefined, Cells[]>();
  for (const { job, params } of runs) {
    if (!byJob.has(job)) byJob.set(job, []);
    if (params) byJob.get(job)!.push(params);
  }
  return [...new Set([...byJob.values()].flatMap(namesThatDiffer))];
}

/** Numbers come before texts, and rows with no value come last in either direction. */
export function sortBy<Row>(rows: readonly Row[], valueOf: (row: Row) => Cell, descending = false): Row[] {
  const ascending = (a: number | string, b: number | string): number => {
    if (typeof a === 'number') return typeof b === 'number' ? a - b || 0 : -1;
    return typeof b === 'number' ? 1 : (collator ??= new Intl.Collator(undefined, { numeric: true })).compare(a, b);
  };
  const order = (a: Cell, b: Cell): number => {
    if (a === undefined || b === undefined) return Number(a === undefined) - Number(b === undefined);
    return descending ? ascending(b, a) : ascending(a, b);
  };
  return rows.toSorted((a, b) => order(valueOf(a), valueOf(b)));
}
