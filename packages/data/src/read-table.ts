import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import type { Files } from '#api';
import type { Notices, Table, TableOptions, TablePlanContext } from './table.js';
import { loadTable, planTable } from './tables.js';

const files: Files = {
  size: async (path) => (await stat(path)).size,
  async *read(path, { start = 0, end = Infinity } = {}) {
    if (start < end) yield* createReadStream(path, { start, end: end - 1, highWaterMark: 256 * 1024 });
  },
};

/** What `planTable`, `loadTable` and `scanTable` need outside a job. */
export function localContext(logger: Notices = { warn() {} }, partitions?: number): TablePlanContext {
  return { files, logger, partitions: partitions ?? 1, requested: partitions !== undefined };
}

/** Reads a table outside a job, one part at a time. `logger` gets the notices. */
export async function* readTable(options: TableOptions, logger?: Notices): AsyncGenerator<Table> {
  const context = localContext(logger);
  for (const part of await planTable(options, context)) yield await loadTable(part, context);
}
