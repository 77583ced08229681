/** Which bins of a feature go left: those of numbers up to `last`, or the `listed` ones of categories. */
export type Sides = { readonly feature: number } & (
  | { readonly last: number; readonly gapsLeft: boolean; readonly listed?: undefined }
  | { readonly listed: readonly number[] }
);

/** Writes 0 for each bin that goes left, and `right` for the others. */
export function writeSides(sides: Sides, into: Uint8Array, right: number): void {
  into.fill(right);
  if (sides.listed) for (const bin of sides.listed) into[bin] = 0;
  else into.fill(0, sides.gapsLeft ? 0 : 1, sides.last + 1);
}
