import { InputError } from '#api';
import type { MapContext } from '#api';
import { rowPositions } from '#data';
import type { Table, TableOptions, TableSchema } from '#data';
import type { Splitter } from '../hold-out/split.js';
import type { Selection } from './encode.js';
import { countMemory, fromMemory, needsSurvey, surveyMemory } from './in-memory.js';
import type { ColumnSurvey, InMemory } from './in-memory.js';
import { fieldsOf } from './in-memory-shapes.js';
import type { Tables } from './loader.js';
import type { DesignParams } from './params.js';

type LabelKind = TableOptions['labels'];
type Context = MapContext<unknown, DesignParams>;

export interface Selections {
  readonly training: Selection;
  readonly validation: Selection | undefined;
}

/** A partition's data, of which the rows marked 1 are held out. */
class SplitData {
  constructor(
    readonly data: unknown,
    readonly heldOut: Uint8Array,
  ) {}
}

export function isInMemory({ partition }: Context): boolean {
  return partition.descriptor === undefined;
}

function wholeOf({ data }: Context): unknown {
  return data instanceof SplitData ? data.data : data;
}

function memoryOf(context: Context): InMemory {
  return { data: wholeOf(context), path: `data[${context.partition.index}]` };
}

export function splitterOf(labels: LabelKind): Splitter {
  return {
    rows: (context: Context) =>
      isInMemory(context)
        ? countMemory(memoryOf(context), context.params, labels)
        : (context.data as Tables).training.rows,
    split: ({ data }, heldOut) => new SplitData(data, heldOut),
  };
}

/** Undefined unless the rows are in memory, and need a schema that all partitions share. */
export function surveyColumns(context: Context, labels: LabelKind): ColumnSurvey | undefined {
  if (!isInMemory(context) || !needsSurvey(memoryOf(context), context.params)) return undefined;
  return surveyMemory(memoryOf(context), context.params, labels);
}

/** A partition's rows, whether they came from files or from the run option `data`. */
export function selectionsOf(context: Context, labels: LabelKind, schema: TableSchema | undefined): Selections {
  const { training, validation } = isInMemory(context)
    ? tablesInMemory(context, labels, schema)
    : (wholeOf(context) as Tables);
  if (!(context.data instanceof SplitData))
    return { training: { table: training }, validation: validation && { table: validation } };
  if (validation)
    throw new InputError('the data has a field `validation`; leave that out, or `validateFraction` and `folds`');
  const { heldOut } = context.data;
  const marks = heldOut.length === training.rows ? heldOut : rowPositions(training).map((at) => heldOut[at]!);
  const whole: Table = { ...training, dropped: 0, droppedBy: new Map() };
  return {
    training: { table: training, rows: rowsMarked(marks, 0) },
    validation: { table: whole, rows: rowsMarked(marks, 1) },
  };
}

function rowsMarked(marks: ArrayLike<number>, mark: number): Uint32Array {
  const rows = new Uint32Array(marks.length);
  let count = 0;
  for (let i = 0; i < marks.length; i++) if (marks[i] === mark) rows[count++] = i;
  return rows.slice(0, count);
}

function tablesInMemory(context: Context, labels: LabelKind, schema: TableSchema | undefined): Tables {
  const { params } = context;
  if (params.validate)
    throw new InputError(
      'validate works on files, not on the run option `data`; give each partition a field `validation`',
    );
  const value = memoryOf(context);
  const heldOut = { data: fieldsOf(value.data).validation, path: `${value.path}.validation` };
  return {
    training: fromMemory(value, params, labels, schema),
    validation: heldOut.data === undefined ? undefined : fromMemory(heldOut, params, labels, schema),
  };
}
