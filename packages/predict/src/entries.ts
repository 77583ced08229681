import { widthOf } from '#cells';
import { spansOf } from './preparation.js';
import type { Preparation } from './preparation.js';
import type { Rows } from './rows.js';

/** One row's prepared features, in rising order. The categories and LIBSVM features that it lacks are left out. */
export class Entries {
  readonly features: Int32Array;
  readonly values: Float64Array;
  private readonly steps;
  private readonly width: number;
  /** Each value of a row is a feature as it stands. */
  private readonly isPlain: boolean;

  constructor(
    private readonly preparation: Preparation,
    featureCount: number,
  ) {
    this.steps = spansOf(preparation.columns).map(({ column, at, first, end }) => ({
      at,
      first,
      width: column.categories ? 0 : widthOf(column),
      fill: column.fill ?? [],
      flag: column.flagged ? end - 1 : -1,
    }));
    this.width = preparation.columns.reduce((width, column) => width + widthOf(column), 0);
    this.isPlain = !preparation.gaps && this.steps.every(({ width, flag }) => width > 0 && flag < 0);
    this.features = new Int32Array(featureCount).map((_, j) => j);
    this.values = new Float64Array(featureCount);
  }

  /** Fills `features` and `values`, and returns how many there are. */
  read(table: Rows, row: number): number {
    const { features, values, width } = this;
    const cells = table.values;
    let count = width;
    if (table.offsets) count = this.copy(table, row);
    else if (this.isPlain) for (let j = 0, at = row * width; j < width; j++) values[j] = cells[at + j]!;
    else count = this.expand(cells, row * width);
    const { centers, scales } = this.preparation;
    if (centers && scales) {
      for (let e = 0; e < count; e++) values[e] = (values[e]! - centers[features[e]!]!) / scales[features[e]!]!;
    }
    return count;
  }

  private copy({ offsets, indices, values }: Rows, row: number): number {
    let count = 0;
    for (let e = offsets![row]!; e < offsets![row + 1]!; e++) {
      this.features[count] = indices![e]!;
      this.values[count++] = values[e]!;
    }
    return count;
  }

  private expand(cells: Float64Array, start: number): number {
    const { features, values, steps } = this;
    let count = 0;
    for (let i = 0; i < steps.length; i++) {
      const { at, first, width, fill, flag } = steps[i]!;
      const cell = cells[start + at]!;
      const isGap = Number.isNaN(cell);
      if (width === 0 && cell >= 0) {
        features[count] = first + cell;
        values[count++] = 1;
      }
      for (let part = 0; part < width; part++) {
        features[count] = first + part;
        values[count++] = isGap ? fill[part]! : cells[start + at + part]!;
      }
      if (flag >= 0) {
        features[count] = flag;
        values[count++] = Number(isGap);
      }
    }
    return count;
  }
}
