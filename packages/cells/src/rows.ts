import { InputError } from '#api/errors.js';
import { CellReader, OBJECTS } from './cell-reader.js';
import { list, nameKey, quote } from './names.js';
import { truthOf } from './numbers.js';
import { widthOf } from './schema.js';
import type { TableSchema } from './schema.js';

type Fields = Readonly<Record<string, unknown>>;

export function isList(row: unknown): row is readonly unknown[] {
  return Array.isArray(row) || ArrayBuffer.isView(row);
}

export function checkRow(row: unknown, where: () => string): asserts row is object {
  if (typeof row !== 'object' || row === null) throw new InputError(`${where()} is neither an object nor an array`);
}

/**
 * A row's cells in the order of `names`. An array has them so. An object may spell a name otherwise, and with
 * `optional` it may lack some names, though not all.
 */
export function cellsOf(
  row: unknown,
  names: readonly string[],
  optional: boolean,
  where: () => string,
): readonly unknown[] {
  checkRow(row, where);
  if (isList(row)) {
    if (row.length === names.length) return row;
    throw new InputError(`${where()} has ${row.length} values, but the columns are ${list(names)}`);
  }
  const fields = row as Fields;
  if (names.every((name) => Object.hasOwn(row, name))) return names.map((name) => fields[name]);
  const keys = Object.keys(row);
  const spare = keys.filter((key) => !names.includes(key)).map((key) => ({ key, loose: nameKey(key) }));
  const found = names.map((name) => {
    if (Object.hasOwn(row, name)) return name;
    const [match, rival] = spare.filter(({ loose }) => loose === nameKey(name));
    if (rival)
      throw new InputError(`${where()}: ${quote(match!.key)} and ${quote(rival.key)} could both be ${quote(name)}`);
    return match?.key;
  });
  const lacking = found.indexOf(undefined);
  if (lacking >= 0 && (!optional || (keys.length > 0 && found.every((key) => key === undefined)))) {
    throw new InputError(`${where()} has no column ${quote(names[lacking]!)}; its columns are ${list(keys)}`);
  }
  return found.map((key) => (key === undefined ? undefined : fields[key]));
}

/**
 * Prepares to read rows, which are objects by column name or arrays in the order of `schema.columns`. A row's values
 * are written from `into[at]` on, with categories as codes whatever `schema.codes` says. `index` is for messages.
 */
export function rowReader(schema: TableSchema): (row: unknown, index: number, into: Float64Array, at?: number) => void {
  const readers = schema.columns.map((column) => new CellReader(column, schema));
  const names = schema.columns.map(({ name }) => name);
  return (row, index, into, at = 0) => {
    const cells = cellsOf(row, names, schema.gaps === true, () => `row ${index}`);
    for (let i = 0, to = at; i < readers.length; to += widthOf(readers[i++]!.rule)) {
      readCell(readers[i]!, cells[i], schema, into, to, index);
    }
  };
}

/** A row of numbered features is `{ index: value }` with the indices of the file, or an array of every feature. */
export function readSparseRow(
  schema: TableSchema,
  row: unknown,
  index: number,
  put: (feature: number, value: number) => void,
): void {
  const { featureCount, indexBase = 0 } = schema;
  checkRow(row, () => `row ${index}`);
  if (isList(row) && row.length !== featureCount) {
    throw new InputError(`row ${index} has ${row.length} values, but there are ${featureCount} features`);
  }
  const base = isList(row) ? 0 : indexBase;
  // An object lists its whole-number keys in rising order.
  for (const [key, cell] of Object.entries(row)) {
    if (!/^(0|[1-9]\d*)$/.test(key) || Number(key) < base) {
      throw new InputError(`row ${index}: ${quote(key)} is not an index, which is a whole number from ${base}`);
    }
    readCell(NUMBERED, cell, schema, entry, 0, index, key);
    if (entry[0] !== 0 && Number(key) - base < featureCount) put(Number(key) - base, entry[0]!);
  }
}

const NUMBERED = /* @__PURE__ */ new CellReader({ name: '' }, { format: 'libsvm' });
const entry = new Float64Array(1);

function readCell(
  reader: CellReader,
  cell: unknown,
  { gaps }: TableSchema,
  into: Float64Array,
  at: number,
  row: number,
  key?: string,
): void {
  const verdict = reader.read(cell, OBJECTS, into, at);
  if (verdict === 'read' || (gaps && verdict === 'missing')) return;
  const truth = typeof cell === 'string' && !reader.rule.date ? truthOf(cell) : undefined;
  if (truth === undefined) {
    const field = key ? `index ${key}` : `column ${quote(reader.rule.name)}`;
    throw new InputError(`row ${row}, ${field}: ${reader.problem(cell, verdict)}`);
  }
  into[at] = truth;
}
