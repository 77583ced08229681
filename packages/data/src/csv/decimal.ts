import { InputError } from '#api';
import type { Logger } from '#api';
import { quote } from '../messages.js';
import { isAmbiguous, readsWith } from '../numbers.js';
import type { Sample } from './sample.js';

/** The decimal mark of the used columns. A cell such as 1,234 proves nothing, so others must decide. */
export function detectDecimal(
  { path, separator, rows }: Sample,
  indexes: readonly number[],
  logger: Logger,
): '.' | ',' {
  const votes = { '.': 0, ',': 0 };
  const doubts: { '.'?: string; ','?: string } = {};
  for (const { cells, line } of rows) {
    for (const index of indexes) {
      const cell = cells[index] ?? '';
      if (isAmbiguous(cell)) doubts[cell.includes(',') ? ',' : '.'] ??= `${path}, line ${line}: ${quote(cell)}`;
      else if (readsWith('.', cell) !== readsWith(',', cell)) votes[readsWith('.', cell) ? '.' : ',']++;
    }
  }
  if (votes[','] > votes['.']) return ',';
  if (votes['.'] > 0) return '.';
  if (doubts[',']) {
    throw new InputError(
      `${doubts[',']} could be a fraction or thousands; set --decimal , or --decimal . to say which`,
    );
  }
  if (doubts['.'] && separator === ';') {
    logger.warn(`${doubts['.']} is read as a fraction; set --decimal , if the point separates thousands`);
  }
  return '.';
}
