import { boundsOf } from './bounds.js';
import type { Bounds } from './bounds.js';
import { knownMs, sum } from './busy.js';
import { diagnose } from './diagnosis.js';
import type { Diagnosis } from './limit.js';
import { isUpdateRow } from './model.js';
import type { Row, Trace } from './model.js';
import { rowName } from './words.js';

/** Idleness is over the whole run, from 0 to 1. It is absent where nothing has been reported. */
export interface TraceSummary extends Diagnosis, Bounds {
  idleness: { mappers?: number; update?: number };
  evaluators: { name: string; host: string; role: 'update' | 'mapper'; idleness?: number }[];
}

export function summarizeTrace(trace: Trace): TraceSummary {
  const { rows, sums, end } = trace;
  const idle = (chosen: Row[]): number | undefined => {
    const known = knownMs(chosen, { from: 0, to: end });
    return known > 0 ? Math.max(0, 1 - sum(chosen.flatMap(({ index }) => sums.rows[index]!)) / known) : undefined;
  };
  return {
    ...diagnose(trace),
    ...boundsOf(trace),
    idleness: { mappers: idle(rows.filter((row) => !isUpdateRow(row))), update: idle(rows.filter(isUpdateRow)) },
    evaluators: rows.map((row) => ({
      name: rowName(row),
      host: row.host,
      role: isUpdateRow(row) ? 'update' : 'mapper',
      idleness: idle([row]),
    })),
  };
}
