import { crc32 } from 'node:zlib';
import { InputError } from '#api';
import type { Context, Files } from '#api';
import { fileChanged, readRange } from '../byte-range.js';
import type { Table, TablePart } from '../table.js';
import { splitBlock } from './cells.js';
import { readPlainBlock } from './plain-block.js';
import type { CsvPart } from './plan.js';
import { readBlocks } from './records.js';
import { readRow } from './row.js';

/** For a loader's `load`: reads one part. `allocate` lets the caller say where the numbers live. */
export async function loadCsv(
  descriptor: TablePart,
  { files }: Pick<Context, 'files'>,
  allocate: (length: number) => Float64Array = (length) => new Float64Array(length),
): Promise<Table> {
  const part = descriptor as CsvPart;
  const { path, features, separator, from, to } = part;
  const planned = to.row - from.row;
  const values = allocate(planned * features.length);
  let [rows, dropped, checksum] = [0, 0, from.checksum];
  try {
    for await (const block of readBlocks(bytesOf(files, part), { path, separator, line: from.line })) {
      checksum = crc32(block.bytes, checksum);
      const plainRows = readPlainBlock(block, part, values, rows * features.length);
      if (plainRows !== undefined) {
        rows += plainRows;
        continue;
      }
      const cells = splitBlock(block, part);
      for (const [i, { line, blank }] of block.records.entries()) {
        if (blank) continue;
        if (readRow(cells[i]!, line, part, values, rows * features.length)) rows++;
        else dropped++;
      }
    }
  } catch (error) {
    // In a file that has changed, the range may start mid-row, and the fault found would not be in the file.
    throw error instanceof InputError && !(await isIntact(files, part)) ? fileChanged(path) : error;
  }
  if (checksum !== to.checksum || rows + dropped !== planned) throw fileChanged(path);
  return { features, values: values.subarray(0, rows * features.length), rows, dropped };
}

function bytesOf(files: Files, { path, from, to }: CsvPart): AsyncGenerator<Buffer> {
  return readRange(files, { path, start: from.offset, end: to.offset });
}

async function isIntact(files: Files, part: CsvPart): Promise<boolean> {
  let { checksum } = part.from;
  for await (const chunk of bytesOf(files, part)) checksum = crc32(chunk, checksum);
  return checksum === part.to.checksum;
}
