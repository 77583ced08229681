import { isUtf8 } from 'node:buffer';
import { InputError } from '#api';
import type { Files } from '#api';
import { OBJECTS, list, nameKey } from '#cells';
import { UNDECODED, textOf } from '../cell.js';
import { SAMPLE_ROWS } from '../dense/column-type.js';
import type { DenseReader, OpenFile } from '../dense/reader.js';
import { withFolderColumns } from '../folder-columns.js';
import type { FolderCell } from '../folder-columns.js';
import { plainNumbers } from '../sink.js';
import type { RowSink } from '../sink.js';
import type { Syntax } from '../text/dialect.js';
import { notUtf8 } from '../text/other-formats.js';
import { placeOf, readBlocks } from '../text/records.js';
import type { Block } from '../text/records.js';
import { RowIndex } from '../text/row-index.js';
import { readSegment } from '../text/segment.js';
import type { Segment } from '../text/segment.js';
import { openText, readText } from '../text/text-file.js';
import type { TextFile } from '../text/text-file.js';
import { cellOf, exactCell, parseJson, parseRow, refuseWrapper } from './rows.js';
import type { JsonRow } from './rows.js';

/** For each field its key, or what a folder's name says. */
type Sources = readonly (string | FolderCell)[];

interface JsonPiece extends Segment {
  readonly sources: Sources;
}

const SAMPLE_BYTES = 1024 * 1024;
const MIN_SAMPLE_ROWS = 16;

export const reader: DenseReader<JsonPiece> = {
  scanner({ columns: chosen, schema, gaps, list: isList }, { files, logger }) {
    const index = new RowIndex<Pick<JsonPiece, 'syntax' | 'sources'>>(files);
    let expected = schema?.columns.map(({ name }) => name);
    return {
      async open(path): Promise<OpenFile | string> {
        const file = await openText(files, path);
        const isArray = /^\s*\[/.test(file.top);
        // An object that is open at the end of its first line is pretty-printed.
        const syntax = { objects: isArray || /^\s*\{(.*[,[{])?\s*[\r\n]\s*[^\s{]/.test(file.top) };
        const rows = await firstRows(files, file, syntax);
        if (rows.length === 0) return `${path} is empty`;
        if (rows.length === 1 && !isArray && !schema) refuseWrapper(path, rows[0]!, syntax.objects);
        const keys = [...new Set(rows.flatMap((row) => Object.keys(row)))];
        const absent = gaps ? absentKeys(path, keys, (expected ??= keys)) : [];
        const names = [...keys, ...absent];
        const own = names.map((name, i) => ({ index: i, name, cells: rows.map((row) => textOf(cellOf(row, name))) }));
        const { columns, sourceOf } = withFolderColumns(path, own);
        const scan: OpenFile['scan'] = async (indexes, survey) => {
          const sources = indexes.map(sourceOf).map((source) => (typeof source === 'number' ? names[source]! : source));
          const lacking = absent.filter((key) => sources.includes(key));
          if (lacking.length > 0)
            logger.warn(`the first ${rows.length} rows of ${path} have no ${list(lacking)}, which counts as missing`);
          const watch = eachRow(sources, syntax, plainNumbers(survey), survey.see.bind(survey));
          const [known, late] = [new Set(names), new Set<string>()];
          let ending = '';
          await index.scan(file, { syntax, sources }, (block) => {
            if (survey.watched.length > 0) watch(block);
            for (const key of lastNumberKeys(block)) if (!known.has(key)) late.add(key);
            ending = block.bytes.toString('latin1', block.records.at(-1)?.start).trimEnd() || ending;
          });
          if (isArray && !ending.endsWith(']'))
            throw new InputError(`${path} ends within its array; the file may be cut short`);
          if (late.size > 0 && !chosen && !schema && !isList) {
            const fix = 'to use them, move a row that has them to the top';
            logger.warn(
              `left out the keys that the first ${rows.length} rows of ${path} lack: ${list([...late])}; ${fix}`,
            );
          }
          return {};
        };
        return { path, columns, scan };
      },
      index,
    };
  },

  load: (piece, files, sink) =>
    readSegment(piece, files, eachRow(piece.sources, piece.syntax, sink.numeric, sink.add.bind(sink))),
};

/** Many writers leave out a key whose value is null. A file with none of the keys is another table's. */
function absentKeys(path: string, keys: readonly string[], expected: readonly string[]): string[] {
  const folders = withFolderColumns(path, []).columns.map(({ name }) => name);
  const present = new Set([...keys, ...folders].map(nameKey));
  const absent = expected.filter((key) => !present.has(nameKey(key)));
  return absent.length < expected.length ? absent : [];
}

async function firstRows(files: Files, file: TextFile, syntax: Syntax): Promise<JsonRow[]> {
  const source = { ...syntax, path: file.path, line: 1 };
  const rows: JsonRow[] = [];
  let size = 0;
  for await (const { bytes, records } of readBlocks(readText(files, file, file.start), source)) {
    for (const { start, end, line, blank } of records) {
      if (!blank) rows.push(parseRow(bytes.toString('utf8', start, end), () => placeOf(source, line)));
      if (rows.length === SAMPLE_ROWS) return rows;
    }
    if ((size += bytes.length) >= SAMPLE_BYTES && rows.length >= MIN_SAMPLE_ROWS) break;
  }
  return rows;
}

function eachRow(sources: Sources, syntax: Syntax, numeric: readonly boolean[], take: RowSink['add']) {
  return ({ path, bytes, records }: Block): void => {
    const valid = isUtf8(bytes);
    for (const { start, end, line, blank } of records) {
      if (blank) continue;
      const where = () => placeOf({ ...syntax, path }, line);
      const text = bytes.toString('utf8', start, end);
      const row = parseRow(text, where);
      const cells = sources.map((key, field) => {
        if (typeof key !== 'string') return key.value;
        const cell = cellOf(row, key);
        const isGarbled = !valid && typeof cell === 'string' && cell.includes(UNDECODED);
        if (isGarbled && !isUtf8(bytes.subarray(start, end))) throw notUtf8(where(), key);
        return numeric[field] ? cell : exactCell(cell, text, key);
      });
      take(cells, OBJECTS, where);
    }
  };
}

/** One row of a block is enough to find a key that was added midway, and spares the driver parsing all. */
function lastNumberKeys({ bytes, records }: Block): string[] {
  const record = records.findLast(({ blank }) => !blank);
  const row = Object(record && parseJson(bytes.toString('utf8', record.start, record.end))) as JsonRow;
  return Object.keys(row).filter((key) => typeof row[key] === 'number');
}
