import { isMissing, isNumber, truthOf } from '#cells';

export { isAmbiguous, isMissing, isNumber, isWord, parseNumber, readsWith, truthOf } from '#cells';
export type { NumberFormat } from '#cells';

/** As for numbers, a stray word does not change the column's type. */
export function holdsTruths(cells: readonly string[]): boolean {
  const truths = cells.filter((cell) => truthOf(cell) !== undefined).length;
  return truths > 0 && 2 * truths >= cells.filter((cell) => !isMissing(cell)).length;
}

/** A column counts as numbers unless words outnumber them, so that a stray word is reported as a bad cell. */
export function holdsNumbers(cells: readonly string[]): boolean {
  let [numbers, words] = [0, 0];
  for (const cell of cells) {
    if (isNumber(cell)) numbers++;
    else if (!isMissing(cell)) words++;
    if (2 * numbers >= cells.length) return true;
  }
  return numbers > 0 && numbers >= words;
}
