// The run option `data` has no plan, so two rounds do its work: one agrees on the columns, and one on the bins.
import { InputError } from '#api';
import type { Logger, MapContext } from '#api';
import { rowPositions } from '#data';
import type { Table, TableSchema } from '#data';
import { agreeOnSchema, fromMemory, needsSurvey, surveyMemory } from '../table/in-memory.js';
import type { InMemory } from '../table/in-memory.js';
import { fieldsOf } from '../table/in-memory-shapes.js';
import { isInMemory } from '../table/partition.js';
import { BinnedBuilder } from './binned.js';
import type { Binned } from './binned.js';
import type { Settings } from './params.js';
import type { Answer, Decided, Sampling } from './protocol.js';
import { checkClasses, initSchema, initScorer, labelKind } from './reading.js';
import { sampleOf } from './sample.js';
import type { Sample } from './sample.js';

type Context = MapContext<unknown, Settings>;

class Split {
  constructor(
    readonly whole: unknown,
    /** It counts the rows that will be dropped too. */
    readonly heldOut: Uint8Array,
  ) {}
}

export function countRows(context: Context): number {
  return isInMemory(context) ? surveyOfMemory(context).rows![0]! : (context.data as Binned).training.rows;
}

export function splitRows(context: Context, heldOut: Uint8Array): unknown {
  return isInMemory(context) ? new Split(context.data, heldOut) : { ...(context.data as Binned), heldOut };
}

function valueOf({ data, partition }: Context): InMemory {
  return { data: data instanceof Split ? data.whole : data, path: `data[${partition.index}]` };
}

/** Sparse rows have no cells to type, but their labels are read as a column beside one that stands in for them. */
function partsOf(value: InMemory, params: Settings): { cells: InMemory; sparse?: Table } {
  if (needsSurvey(value, { ...params, infer: true })) return { cells: value };
  const sparse = fromMemory(value, {}, undefined);
  const { labels, weights } = fieldsOf(value.data);
  const rows = Array.from({ length: sparse.rows }, () => ({ entries: 0 }));
  return { cells: { ...value, data: { rows, labels, weights } }, sparse };
}

function tableOf(value: InMemory, params: Settings, schema: TableSchema): Table {
  const { cells, sparse } = partsOf(value, params);
  if (Boolean(sparse) !== (schema.indexBase !== undefined) && surveyMemory(cells, params, undefined).survey.count > 0) {
    throw new InputError(`${value.path} must hold ${sparse ? 'rows with columns' : 'sparse rows'}, as the model does`);
  }
  const kind = schema.label?.classes ? 'classes' : 'numbers';
  if (!sparse) return fromMemory(cells, params, kind, schema);
  const { labels, weights, otherLabels, dropped } = fromMemory(cells, params, kind, {
    ...schema,
    indexBase: undefined,
  });
  if (dropped > 0) throw new InputError(`${value.path} needs a label for each of its ${sparse.rows} rows`);
  return { ...sparse, schema, labels, weights, otherLabels };
}

export function surveyOfMemory(context: Context): Answer {
  const { params } = context;
  if (params.validate) {
    throw new InputError(
      'validate works on files, not on the run option `data`; give each partition a field `validation`',
    );
  }
  const { cells, sparse } = partsOf(valueOf(context), params);
  const columns = surveyMemory(cells, { ...params, infer: true }, labelKind(params));
  return { columns, rows: [columns.survey.count], sparseFeatures: sparse?.schema.featureCount };
}

export function schemaOfMemory({ columns, sparseFeatures }: Answer, params: Settings, logger: Logger): TableSchema {
  const { label, weight } = columns!.options;
  const given = initSchema(params, label);
  if (given) return { ...given, weight };
  const schema = agreeOnSchema(columns!, logger);
  checkClasses(schema);
  return sparseFeatures === undefined ? schema : { ...schema, columns: [], featureCount: sparseFeatures, indexBase: 0 };
}

export function sampleMemory(context: Context, { schema, positions, firstRows }: Sampling): Sample {
  const table = tableOf(valueOf(context), context.params, schema);
  const [wanted, first] = [new Set(positions), firstRows[context.partition.index]!];
  return sampleOf(
    table,
    [...rowPositions(table)].flatMap((position, row) => (wanted.has(first + position) ? row : [])),
  );
}

export function binMemory(context: Context, { schema, binning }: Decided): Binned {
  const { data, params } = context;
  const value = valueOf(context);
  const held = { data: fieldsOf(value.data).validation, path: `${value.path}.validation` };
  const training = tableOf(value, params, schema);
  const validation = held.data === undefined ? undefined : tableOf(held, params, schema);
  if (validation && data instanceof Split) {
    throw new InputError('the data has a field `validation`; leave that out, or `validateFraction` and `folds`');
  }
  const builder = new BinnedBuilder(schema, binning, training.rows + (validation?.rows ?? 0), initScorer(params));
  builder.add(training);
  if (validation) {
    builder.startValidation();
    builder.add(validation);
  }
  const heldOut =
    data instanceof Split ? Uint8Array.from(rowPositions(training), (at) => data.heldOut[at]!) : undefined;
  return { ...builder.finish(), heldOut };
}
