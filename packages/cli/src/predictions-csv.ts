import type { Predictions } from '#ml/model/kind.js';
import { csvLines } from '#store/csv.js';

/** The header waits for the first rows, so that a file that cannot be read prints nothing. */
export async function* toCsv({ columns, batches }: Predictions): AsyncGenerator<string> {
  let header = csvLines([[...columns]]);
  for await (const lines of batches) {
    yield header + csvLines(lines);
    header = '';
  }
  yield header;
}
