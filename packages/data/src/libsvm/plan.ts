import { InputError } from '#api';
import { OBJECTS } from '#cells';
import { labelKind } from '../dense/fields.js';
import type { Field } from '../dense/fields.js';
import { amended, concludeSurvey, rulesOf } from '../dense/schema.js';
import { Survey } from '../dense/survey.js';
import { fetchingAhead } from '../look-ahead.js';
import { partitionCount } from '../partition-count.js';
import type { TableOptions, TablePlanContext, TableSchema } from '../table.js';
import type { Reading } from '../table-writer.js';
import type { Block } from '../text/records.js';
import { RowIndex } from '../text/row-index.js';
import type { Segment } from '../text/segment.js';
import { openText } from '../text/text-file.js';
import { LineParser } from './line.js';

export interface SparsePart extends Reading {
  readonly format: 'libsvm';
  /** Of the files, which need not be the schema's. */
  readonly indexBase: number;
  readonly entriesPerByte: number;
  readonly pieces: readonly Segment[];
}

export async function planLibsvm(
  paths: readonly string[],
  options: TableOptions,
  context: TablePlanContext,
): Promise<SparsePart[]> {
  const [files, { logger }] = [fetchingAhead(context.files, paths), context];
  const { schema: known, dropMissing = false, columns, oneHot, exclude, text, dates, naValues, weight, keep } = options;
  const named = {
    ...(!known && { columns, 'one-hot': oneHot, exclude, text, dates }),
    'na-values': naValues,
    weight,
    keep,
  };
  const flags = Object.entries(named).flatMap(([flag, value]) => (value?.length ? `--${flag}` : []));
  if (flags.length > 0)
    throw new InputError(`${paths[0]} is LIBSVM, which has no named columns; leave out ${flags.join(' and ')}`);
  const kind = labelKind(options);
  const labelled = kind !== undefined;
  const givenBase = options.indexBase ?? known?.indexBase;
  const rules = rulesOf('libsvm', options);
  const learn = known || kind === 'numbers' ? undefined : kind === 'auto' ? 'type' : 'categories';
  const field: Field = { name: 'label', role: 'label', learn, categories: known?.label?.classes };
  const labelOptions = { labels: options.labels, schema: known };
  const survey = new Survey(labelled ? [field] : [], rules, labelOptions);
  const parser = new LineParser(labelled, dropMissing, rules.gaps);
  const seen = { bytes: 0, entries: 0, highest: -1, zero: false, bare: 0, size: NaN };
  const visit = ({ path, bytes, records }: Block) => {
    seen.bytes += bytes.length;
    for (const record of records) {
      if (record.blank) continue;
      const kept = parser.parse(path, bytes, record);
      const { count, indices, label } = parser;
      if (count > 0 && indices[0] === 0) {
        if (givenBase === 1)
          throw parser.refuse('index 0, where indices start at 1; pass --index-base 0 if they start at 0');
        seen.zero = true;
      }
      if (count === 0 && seen.bare++ === 0 && record.line === 1)
        seen.size = Number(bytes.toString('utf8', record.start, record.end));
      if (!kept) continue;
      if (survey.watched.length > 0 && Math.abs(label[0]!) > Number.MAX_SAFE_INTEGER && kind === 'classes')
        throw parser.refuse('a class of so many digits could be taken for another; number the classes anew', ', label');
      seen.entries += count;
      if (count > 0) seen.highest = Math.max(seen.highest, indices[count - 1]!);
      if (survey.watched.length > 0 && !survey.values[0]!.has(label[0]))
        survey.see([label[0]], OBJECTS, () => `${path}, line ${record.line}`);
    }
  };
  const index = new RowIndex(files);
  for (const path of paths) {
    const before = index.rows;
    Object.assign(seen, { bare: 0, size: NaN });
    await index.scan(await openText(files, path), { syntax: { comments: '#' } }, visit);
    // The only row with no entry is the first, and its label counts the others.
    if (seen.bare === 1 && seen.size > 2 && seen.size === index.rows - before - 1) {
      const fix = 'start the line with # if it is, or else add an entry such as 1:0';
      throw new InputError(`${path}, line 1: "${seen.size}" could be the number of rows; ${fix}`);
    }
  }
  if (index.rows === 0) throw new InputError(`${paths[0]} has no rows`);

  const indexBase = givenBase ?? (seen.zero ? 0 : 1);
  const featureCount = seen.highest + 1 - indexBase;
  if (!known && featureCount < 1) throw new InputError(`${paths[0]} has no whole row with an index:value entry`);
  if (known && featureCount > known.featureCount) {
    const last = known.featureCount - 1 + indexBase;
    logger.warn(`ignored the indices above ${last}, up to ${seen.highest}, which the model has not seen`);
  }
  const { label } = concludeSurvey(survey, index.rows, labelOptions, logger).schema;
  const schema: TableSchema = known
    ? amended(known, options)
    : { ...rules, columns: [], featureCount, indexBase, ...(label && { label }) };
  const shared = { format: 'libsvm', schema, labelled, dropMissing, sparse: true, keep: [], indexBase } as const;
  const count = partitionCount(index.rows, seen.entries / index.rows + 1, context);
  return index.cut(count).map((cut) => ({ ...shared, ...cut, entriesPerByte: seen.entries / seen.bytes }));
}
