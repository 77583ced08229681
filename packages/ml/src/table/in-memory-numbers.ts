import { InputError } from '#api';
import type { Table, TableOptions, TableSchema } from '#data';
import { listNames } from './features.js';
import type { Label } from './features.js';
import { fieldsOf, readShape } from './in-memory-shapes.js';
import type { TableParams } from './params.js';

/** A value of the run option `data` whose features are all numbers. Messages call it `path`. */
export function numbersTable(data: unknown, path: string, params: TableParams, kind: TableOptions['labels']): Table {
  const refuse = (problem: string) => new InputError(`${path} ${problem}`);
  const { features, featureCount, rows, values, sparse, labels } = readShape(data, params, refuse);
  if (kind && rows > 0 && labels?.length !== rows) {
    throw refuse(`needs a label for each of its ${rows} rows: give { rows, labels }, or name a column with \`label\``);
  }

  const weights = fieldsOf(data).weights as ArrayLike<number> | undefined;
  const isWeight = (weight: number) => Number.isFinite(weight) && weight >= 0;
  if (weights !== undefined && (weights?.length !== rows || !Array.from(weights).every(isWeight)))
    throw refuse(`needs ${rows} weights, one for each row: finite numbers, 0 or more`);

  const startOf = (row: number) => sparse?.offsets[row] ?? row * featureCount;
  const isLabel = (label: unknown) =>
    Number.isFinite(label) ||
    (kind === 'classes' && ['boolean', 'bigint', 'string'].includes(typeof label) && label !== '');
  const [kept, dropped]: [number[], number[]] = [[], []];
  for (let row = 0; row < rows; row++) {
    const [start, end] = [startOf(row), startOf(row + 1)];
    let at = start;
    while (at < end && Number.isFinite(values[at])) at++;
    const whole = at === end && (!kind || isLabel(labels![row]));
    if (!whole && !params.dropMissing) {
      const column = listNames([sparse ? sparse.indices[at]! : features[at - start]!]);
      const lack = at < end ? `a finite number in row ${row}, column ${column}` : `a usable label in row ${row}`;
      const other = at < end && !sparse ? 'choose other `columns`, set `impute` or `oneHot`, ' : '';
      throw refuse(`lacks ${lack}; correct it, ${other}or set dropMissing`);
    }
    (whole ? kept : dropped).push(row);
  }

  const { label, ...encoded } = kind
    ? encodeLabels(
        kept.map((row) => labels![row]),
        kind,
      )
    : { label: undefined };
  const columns = features.map((name) => ({ name }));
  const schema: TableSchema = { format: 'jsonl', columns, featureCount, label, indexBase: sparse && 0 };
  const shared = {
    schema,
    firstRow: 0,
    rows: kept.length,
    droppedBy: new Map<string, number>(),
    dropped: dropped.length,
    droppedAt: Uint32Array.from(dropped),
    ...encoded,
    ...(weights && { weights: Float64Array.from(kept, (row) => weights[row]!) }),
  };
  const withoutDropped = <Cells extends Float64Array | Uint32Array>(cells: Cells): Cells => {
    if (dropped.length === 0) return cells;
    const copy = cells.slice();
    let length = 0;
    for (const row of kept) {
      copy.copyWithin(length, startOf(row), startOf(row + 1));
      length += startOf(row + 1) - startOf(row);
    }
    return copy.subarray(0, length) as Cells;
  };
  if (!sparse) return { ...shared, kind: 'dense', values: withoutDropped(values) };
  const offsets = new Uint32Array(kept.length + 1);
  kept.forEach((row, i) => (offsets[i + 1] = offsets[i]! + startOf(row + 1) - startOf(row)));
  return {
    ...shared,
    kind: 'sparse',
    offsets,
    indices: withoutDropped(sparse.indices),
    values: withoutDropped(values),
  };
}

function encodeLabels(
  given: unknown[],
  kind: TableOptions['labels'],
): Pick<TableSchema, 'label'> & Pick<Table, 'labels'> {
  if (kind === 'numbers') return { labels: Float64Array.from(given as number[]) };
  const positions = new Map<Label, number>();
  const labels = Float64Array.from(given, (value) => {
    const label = typeof value === 'number' ? value : String(value);
    if (!positions.has(label)) positions.set(label, positions.size);
    return positions.get(label)!;
  });
  return { labels, label: { name: 'label', classes: [...positions.keys()] as string[] } };
}
