import { openFiles } from '#disk';
import type { Notices, Table, TableOptions, TablePlanContext } from './table.js';
import { loadTable, planTable } from './tables.js';

/** What `planTable`, `loadTable` and `scanTable` need outside a job. */
export function localContext(logger: Notices = { warn() {} }, partitions?: number): TablePlanContext {
  return { files: openFiles(), logger, partitions: partitions ?? 1, requested: partitions !== undefined };
}

/** Reads a table outside a job, one part at a time. `logger` gets the notices. */
export async function* readTable(options: TableOptions, logger?: Notices): AsyncGenerator<Table> {
  const context = localContext(logger);
  for (const part of await planTable(options, context)) yield await loadTable(part, context);
}
