import type { Files } from '#api';
import { UNSEEN } from '#cells';
import type { Picker } from '../picker.js';
import { TableWriter } from '../table-writer.js';
import type { Destination } from '../table-writer.js';
import type { Block } from '../text/records.js';
import { readSegment } from '../text/segment.js';
import { LineParser } from './line.js';
import type { SparsePart } from './plan.js';

/** Room that is never written takes no memory, while growing an array briefly takes it twice. */
const HEADROOM = 1.25;

export async function loadLibsvm(
  part: SparsePart,
  files: Files,
  destination: Destination,
  picker?: Picker,
): Promise<TableWriter> {
  const { schema, pieces, indexBase } = part;
  const size = pieces.reduce((bytes, { from, to }) => bytes + to.offset - from.offset, 0);
  const writer = new TableWriter(part, destination, (HEADROOM * size * part.entriesPerByte) / Math.max(1, part.rows));
  const parser = new LineParser(part.labelled, part.dropMissing, schema.gaps);
  const classes = schema.label?.classes && new Map(schema.label.classes.map((label, i) => [Number(label), i]));
  const visit = ({ path, bytes, records }: Block) => {
    for (const record of records) {
      if (record.blank || picker?.takes() === false) continue;
      if (!parser.parse(path, bytes, record)) {
        writer.drop(parser.lacking);
        continue;
      }
      const { count, indices, values, label } = parser;
      // A feature beyond the schema's has no weight in any model, and is left out.
      const end = schema.featureCount + indexBase;
      for (let i = 0; i < count && indices[i]! < end; i++) writer.put(indices[i]! - indexBase, values[i]!);
      const position = classes && (classes.get(label[0]!) ?? UNSEEN);
      if (part.labelled && position === UNSEEN) writer.noteOtherLabel(String(label[0]));
      writer.endRow(position ?? label[0]!);
    }
  };
  for (const segment of pieces) await readSegment(segment, files, visit);
  return writer;
}
