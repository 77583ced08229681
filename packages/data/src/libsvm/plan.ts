import { InputError } from '#api';
import { CategorySurvey } from '../categories.js';
import { POINT } from '../cell.js';
import type { Reading } from '../dense/builder.js';
import { labelKind } from '../labels.js';
import { partitionCount } from '../partition-count.js';
import type { TableOptions, TablePart, TablePlanContext, TableSchema } from '../table.js';
import type { Block } from '../text/records.js';
import { RowIndex } from '../text/row-index.js';
import type { Segment } from '../text/segment.js';
import { openText } from '../text/text-file.js';
import { LineParser } from './line.js';

export interface SparsePart extends TablePart, Reading {
  readonly format: 'libsvm';
  /** Of the files, which need not be the schema's. */
  readonly indexBase: number;
  readonly entriesPerByte: number;
  readonly segments: readonly Segment[];
}

export async function planLibsvm(
  paths: readonly string[],
  options: TableOptions,
  context: TablePlanContext,
): Promise<SparsePart[]> {
  const { files, logger } = context;
  const { schema: known, dropMissing = false } = options;
  if (!known && (options.columns || options.oneHot?.length)) {
    throw new InputError(`${paths[0]} is LIBSVM, which has no named columns; leave out --columns and --one-hot`);
  }
  const kind = labelKind(options);
  const labelled = kind !== undefined;
  const givenBase = options.indexBase ?? known?.indexBase;
  const classes = kind === 'classes' ? new CategorySurvey('label', true, known?.label?.classes) : undefined;
  const parser = new LineParser(labelled, dropMissing);
  const seen = { bytes: 0, entries: 0, highest: -1, zero: false };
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
      if (!kept) continue;
      seen.entries += count;
      if (count > 0) seen.highest = Math.max(seen.highest, indices[count - 1]!);
      if (classes && !classes.has(label[0])) classes.add(label[0], POINT, `${path}, line ${record.line}`);
    }
  };
  const index = new RowIndex(files);
  for (const path of paths) await index.scan(await openText(files, path), { comments: '#' }, visit);
  if (index.rows === 0) throw new InputError(`${paths[0]} has no rows`);

  const indexBase = givenBase ?? (seen.zero ? 0 : 1);
  const featureCount = seen.highest + 1 - indexBase;
  if (!known && featureCount < 1) throw new InputError(`${paths[0]} has no whole row with an index:value entry`);
  if (known && featureCount > known.featureCount) {
    const last = known.featureCount - 1 + indexBase;
    logger.warn(`ignored the indices above ${last}, up to ${seen.highest}, which the model has not seen`);
  }
  const label = { name: 'label', ...(classes && { classes: classes.finish(logger) }) };
  const schema: TableSchema = known ?? {
    format: 'libsvm',
    columns: [],
    featureCount,
    indexBase,
    ...(labelled && { label }),
  };
  const shared = { format: 'libsvm', schema, labelled, dropMissing, indexBase } as const;
  const count = partitionCount(index.rows, seen.entries / index.rows + 1, context);
  return index.cut(count).map((segments) => ({ ...shared, entriesPerByte: seen.entries / seen.bytes, segments }));
}
