import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import type { Files } from '#api';
import type { Notices, Table, TableOptions } from './table.js';
import { loadTable, planTable } from './tables.js';

const files: Files = {
  size: async (path) => (await stat(path)).size,
  async *read(path, { start = 0, end = Infinity } = {}) {
    if (start < end) yield* createReadStream(path, { start, end: end - 1, highWaterMark: 256 * 1024 });
  },
};

/** Reads a table outside a job, one part at a time. `logger` gets the notices. */
export async function* readTable(options: TableOptions, logger?: Notices): AsyncGenerator<Table> {
  const context = { files, logger: logger ?? { warn() {} }, partitions: 1, requested: false };
  for (const part of await planTable(options, context)) yield await loadTable(part, context);
}
