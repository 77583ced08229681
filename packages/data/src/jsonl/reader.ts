import { InputError } from '#api';
import { POINT, textOf } from '../cell.js';
import type { TakeRow } from '../dense/fields.js';
import { SAMPLE_ROWS } from '../dense/reader.js';
import type { DenseReader, OpenFile } from '../dense/reader.js';
import { list, quote } from '../messages.js';
import { headLines } from '../text/lines.js';
import type { Block } from '../text/records.js';
import { RowIndex } from '../text/row-index.js';
import { readSegment } from '../text/segment.js';
import type { Segment } from '../text/segment.js';
import { openText } from '../text/text-file.js';

interface JsonPiece extends Segment {
  /** The key of each field. */
  readonly keys: readonly string[];
}

type JsonRow = Record<string, unknown>;

export const reader: DenseReader<JsonPiece> = {
  scanner({ columns: chosen, schema }, { files, logger }) {
    const index = new RowIndex(files);
    const keysOf = new Map<string, readonly string[]>();
    return {
      async open(path): Promise<OpenFile | string> {
        const file = await openText(files, path);
        const rows = (await headLines(path, files, SAMPLE_ROWS)).map(({ text, line }) => parseRow(text, path, line));
        if (rows.length === 0) return `${path} is empty`;
        const names = [...new Set(rows.flatMap((row) => Object.keys(row)))];
        const columns = names.map((name, i) => ({
          index: i,
          name,
          cells: rows.map((row) => textOf(cellOf(row, name))),
        }));
        const scan: OpenFile['scan'] = async (indexes, survey) => {
          const keys = indexes.map((i) => names[i]!);
          keysOf.set(path, keys);
          const watch = survey.watched.length > 0 ? eachRow(keys, survey.see.bind(survey)) : undefined;
          const [known, late] = [new Set(names), new Set<string>()];
          await index.scan(file, {}, (block) => {
            watch?.(block);
            for (const key of lastNumberKeys(block)) if (!known.has(key)) late.add(key);
          });
          if (late.size > 0 && !chosen && !schema) {
            const fix = 'to use them, move a row that has them to the top';
            logger.warn(
              `left out the keys that the first ${rows.length} rows of ${path} lack: ${list([...late])}; ${fix}`,
            );
          }
          return {};
        };
        return { path, columns, scan };
      },
      rows: () => index.rows,
      cut: (count) =>
        index
          .cut(count)
          .map((segments) => segments.map((segment) => ({ ...segment, keys: keysOf.get(segment.path)! }))),
    };
  },

  load: (piece, files, builder) => readSegment(piece, files, eachRow(piece.keys, builder.add.bind(builder))),
};

function eachRow(keys: readonly string[], take: TakeRow): (block: Block) => void {
  const binding = { indexes: keys.map((_, i) => i), format: POINT, typed: true };
  return ({ path, bytes, records }) => {
    for (const { start, end, line, blank } of records) {
      if (blank) continue;
      const row = parseRow(bytes.toString('utf8', start, end), path, line);
      const cells = keys.map((key) => cellOf(row, key));
      take(cells, binding, () => `${path}, line ${line}`);
    }
  };
}

/** One row of a block is enough to find a key that was added midway, and spares the driver parsing all. */
function lastNumberKeys({ bytes, records }: Block): string[] {
  const record = records.findLast(({ blank }) => !blank);
  const row = Object(record && parseJson(bytes.toString('utf8', record.start, record.end))) as JsonRow;
  return Object.keys(row).filter((key) => typeof row[key] === 'number');
}

function cellOf(row: JsonRow, key: string): unknown {
  return Object.hasOwn(row, key) ? row[key] : undefined;
}

function parseRow(text: string, path: string, line: number): JsonRow {
  const row = parseJson(text) ?? parseJson(withoutNonFinite(text.trim()));
  if (typeof row === 'object' && row !== null && !Array.isArray(row)) return row as JsonRow;
  const fix = /^\s*(\[|\{\s*$)/.test(text)
    ? "put one object on each line, as `jq -c '.[]'` does with an array"
    : 'correct or delete the line';
  throw new InputError(`${path}, line ${line}: ${quote(text)} is not one JSON object; ${fix}`);
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Python writes NaN and Infinity, which JSON lacks. They are missing values. */
function withoutNonFinite(text: string): string {
  return text.replace(/("(?:[^"\\]|\\.)*")|NaN|-?Infinity/g, (_, string?: string) => string ?? 'null');
}
