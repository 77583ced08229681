import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { brotliCompressSync, gzipSync } from 'node:zlib';
import { parquetWriteBuffer } from 'hyparquet-writer';
import { afterAll, expect } from 'vitest';
import { InputError } from '#api';
import { featureNames, loadTable, planTable } from '#data';
import { decodeValue, encodeValue } from '#engine/codec.js';
import { localFiles } from '#engine/local-files.js';

const root = mkdtempSync(join(tmpdir(), 'imru-data-'));
afterAll(() => rmSync(root, { recursive: true }));

const compressors = { GZIP: (input) => gzipSync(input), BROTLI: (input) => brotliCompressSync(input) };

/** The bytes of a Parquet file of `{ name: cells }`. */
export function parquet(columns, options) {
  const columnData = Object.entries(columns).map(([name, data]) => ({ name, data }));
  return Buffer.from(parquetWriteBuffer({ columnData, compressors, ...options }));
}

/** Writes `{ name: content }` into a new folder. */
export function folderOf(contents) {
  const folder = mkdtempSync(join(root, 'table-'));
  for (const [name, content] of Object.entries(contents)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

/** Plans and loads a table as a run would. `source` is a list of paths, or the contents of a folder. */
export async function read(source, { partitions, ...options } = {}) {
  const files = Array.isArray(source) ? source : [folderOf(source)];
  const notices = [];
  const logger = { warn: (line) => notices.push(line) };
  const context = { partitions, requested: partitions !== undefined, logger, files: localFiles };
  const parts = (await planTable({ files, ...options }, context)).map((part) => decodeValue(encodeValue(part, 'part')));
  // In order, so that of two bad rows the first is reported.
  const tables = [];
  for (const part of parts) tables.push(await loadTable(part, context));
  const { schema } = parts[0];
  const all = (field) => tables.flatMap((table) => Array.from(table[field] ?? []));
  const content = { features: featureNames(schema), values: all('values'), labels: all('labels') };
  const sizes = tables.map(({ rows }) => rows);
  return { ...content, sizes, indices: all('indices'), schema, parts, tables, notices: notices.join('\n') };
}

/** The message with which `read` refuses. */
export async function refusal(source, options) {
  const error = await read(source, options).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  return error.message;
}
