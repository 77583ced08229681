import type { Files } from '#api';
import { UNSEEN } from '../categories.js';
import type { SparseTable } from '../table.js';
import { readLines } from '../text/lines.js';
import { rowsIn } from '../text/segment.js';
import { SparseBuilder } from './builder.js';
import { LineParser } from './line.js';
import type { SparsePart } from './plan.js';

/** Room that is never written takes no memory, while growing an array briefly takes it twice. */
const HEADROOM = 1.25;

export async function loadLibsvm(part: SparsePart, files: Files): Promise<SparseTable> {
  const { schema, segments, indexBase } = part;
  const size = segments.reduce((bytes, { from, to }) => bytes + to.offset - from.offset, 0);
  const builder = new SparseBuilder(part, rowsIn(segments), Math.ceil(HEADROOM * size * part.entriesPerByte));
  const parser = new LineParser(part.labelled, part.dropMissing);
  const classes = schema.label?.classes && new Map(schema.label.classes.map((label, i) => [Number(label), i]));
  await readLines(part, files, ({ path, bytes, records }) => {
    for (const record of records) {
      if (record.blank) continue;
      if (!parser.parse(path, bytes, record)) {
        builder.drop();
        continue;
      }
      const { count, indices, values, label } = parser;
      for (let i = 0; i < count; i++) builder.put(indices[i]! - indexBase, values[i]!);
      builder.endRow(classes ? (classes.get(label[0]!) ?? UNSEEN) : label[0]!);
    }
  });
  return builder.finish();
}
