import { csvLines } from '../csv.js';
import type { Choice } from './records.js';
import type { StoredSweep } from './read.js';

const OWN_COLUMNS = ['trial', 'status', 'value', 'runId', 'error'];

/** A line for each trial, with a column for each searched parameter. */
export function trialsCsv({ search, trials }: Pick<StoredSweep, 'search' | 'trials'>): string {
  const names = Object.keys(search.space);
  const titles = names.map((name) => (OWN_COLUMNS.includes(name) ? `params.${name}` : name));
  const cell = (value?: Choice) =>
    typeof value === 'number' || typeof value === 'string' ? value : JSON.stringify(value);
  const rows = trials.map(({ number, status, value, params, runId, error }) => [
    number,
    status,
    value ?? undefined,
    ...names.map((name) => cell(params[name])),
    runId,
    error,
  ]);
  return csvLines([['trial', 'status', 'value', ...titles, 'runId', 'error'], ...rows]);
}
