import { InputError } from '#api';
import { featureCountOf, list, quote } from '#cells';
import { columnFinder, isNumeric, namedColumns } from '../columns.js';
import type { Column } from '../columns.js';
import { partitionCount } from '../partition-count.js';
import { carriersOf } from '../shared-schema.js';
import type { SchemaCarrier } from '../shared-schema.js';
import type { TableOptions, TablePlanContext } from '../table.js';
import type { Reading } from '../table-writer.js';
import { chooseFields } from './choose-fields.js';
import { SAMPLE_ROWS } from './column-type.js';
import type { Field } from './fields.js';
import type { NamedFormat } from './reader-of.js';
import { startScan } from './reader.js';
import type { DenseReader, OpenFile } from './reader.js';
import { concludeSurvey, rulesOf } from './schema.js';
import { Survey } from './survey.js';

export interface DensePart extends Reading, SchemaCarrier {
  /** Of the files, which need not be the schema's. */
  readonly format: NamedFormat;
  readonly pieces: readonly { readonly path: string }[];
}

export async function planDense(
  reader: DenseReader,
  format: DensePart['format'],
  paths: readonly string[],
  options: TableOptions,
  context: TablePlanContext,
): Promise<DensePart[]> {
  const { logger } = context;
  const rules = rulesOf(format, options);
  const { scanner, opened } = startScan(reader, paths, { ...options, gaps: rules.gaps }, context);
  const sampled: OpenFile[] = [];
  let [next, emptiness] = [0, ''];
  for (let rows = 0; rows < SAMPLE_ROWS && next < paths.length; next++) {
    const file = await scanner.open(paths[next]!);
    if (typeof file === 'string') {
      emptiness ||= file;
    } else {
      sampled.push(file);
      rows += file.columns[0]?.cells.length || SAMPLE_ROWS;
    }
  }
  const [first] = sampled;
  if (!first)
    throw new InputError(paths.length > 1 ? `none of the ${paths.length} files has rows: ${emptiness}` : emptiness);

  const survey = new Survey(chooseFields(first.path, pool(sampled), options, logger), rules, options);
  const inFirst = columnFinder(first.columns, first.path);
  const scan = (file: OpenFile) => {
    const indexes = bind(file, survey.fields);
    if (file !== first && !options.columns && !options.schema) {
      const extra = file.columns.filter((column) => isNumeric(column) && !inFirst(column.name)).map(({ name }) => name);
      if (extra.length) logger.warn(`left out the columns of ${file.path} that the first file lacks: ${list(extra)}`);
    }
    return file.scan(indexes, survey);
  };
  const form = await scan(first);
  for (const file of sampled.slice(1)) await scan(file);
  for await (const file of opened(next, (it) => it.prepare?.(bind(it, survey.fields), survey))) {
    if (typeof file !== 'string') await scan(file);
  }

  const { index } = scanner;
  const reading = concludeSurvey(survey, index.rows, options, logger);
  const schema = options.schema ? reading.schema : { ...reading.schema, ...form };
  const values = reading.sparse ? featureCountOf({ ...schema, codes: true }) : schema.featureCount;
  const count = partitionCount(index.rows, values, context);
  const carrierOf = carriersOf(schema);
  return index.cut(count).map((cut, i) => ({ ...reading, ...carrierOf(i), ...cut, format }));
}

/** The first file's columns with the table's first cells, so that small files are typed as one large file is. */
function pool(files: readonly OpenFile[]): Column[] {
  const finders = files.slice(1).map(({ columns, path }) => columnFinder(columns, path));
  return files[0]!.columns.map((column) => ({
    ...column,
    cells: column.cells.concat(...finders.map((find) => find(column.name)?.cells ?? [])).slice(0, SAMPLE_ROWS),
  }));
}

function bind({ path, columns }: OpenFile, fields: readonly Field[]): number[] {
  const names = fields.map(({ name }) => name);
  const taken = new Map<number, string>();
  return namedColumns(path, columns, names, false).map(({ index, name }, i) => {
    if (fields[i]!.role === 'kept' || fields[i]!.role === 'weight') return index;
    if (taken.has(index)) {
      throw new InputError(
        `${path}: column ${quote(name)} would be both ${quote(taken.get(index)!)} and ${quote(names[i]!)}; add the other`,
      );
    }
    taken.set(index, names[i]!);
    return index;
  });
}
