import { InputError } from '#api';
import { isAmbiguous, quote, readsWith } from '#cells';
import type { Sample } from './sample.js';

// Any cell that then disagrees is an error, whichever mark won.
const DECISIVE_LEAD = 100;

/** The decimal mark of the used columns. A cell such as 1,234 proves nothing, so others must decide, or else `usual`. */
export function detectDecimal(
  { path, separator, rows }: Pick<Sample, 'path' | 'separator' | 'rows'>,
  indexes: readonly number[],
  usual?: '.' | ',',
): '.' | ',' {
  const votes = { '.': 0, ',': 0 };
  const doubts: { '.'?: string; ','?: string } = {};
  for (const { cells, line } of rows) {
    if (Math.abs(votes['.'] - votes[',']) >= DECISIVE_LEAD) break;
    for (const index of indexes) {
      const cell = cells[index] ?? '';
      if (!/[.,]/.test(cell)) continue;
      if (isAmbiguous(cell)) doubts[cell.includes(',') ? ',' : '.'] ??= `${path}, line ${line}: ${quote(cell)}`;
      else if (readsWith('.', cell) !== readsWith(',', cell)) votes[readsWith('.', cell) ? '.' : ',']++;
    }
  }
  if (votes[','] > votes['.']) return ',';
  if (votes['.'] > 0) return '.';
  if (usual) return usual;
  // Where cells are split by semicolons, a point often groups thousands.
  const doubt = doubts[','] ?? (separator === ';' ? doubts['.'] : undefined);
  if (doubt)
    throw new InputError(
      `${doubt} could be a fraction or thousands; name the decimal mark: --decimal . or --decimal ,`,
    );
  return '.';
}
