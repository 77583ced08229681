import { featureNames, widthOf } from '#cells';
import type { Preparation, PreparedColumn } from '#predict';
import { preparedNames } from '#predict/preparation.js';
import type { Shape } from './features.js';
import type { Moments } from './moments.js';
import type { DesignParams } from './params.js';

/** How one of a table's values gives a feature. A code gives the feature `feature + code`. */
export interface Slot {
  readonly role: 'number' | 'code' | 'gap';
  readonly source: number;
  readonly feature: number;
  readonly fill: number;
  readonly center: number;
  readonly scale: number;
}

export interface Scaling {
  readonly centers: readonly number[];
  readonly scales: readonly number[];
}

const UNSCALED = { center: 0, scale: 1 };

/** As scikit-learn's StandardScaler: a column that varies by no more than the rounding of its mean keeps its scale. */
function scaleOf(mean: number, scatter: number, rows: number): number {
  const deviation = Math.sqrt(scatter / rows);
  return deviation > rows * Math.abs(mean) * Number.EPSILON ? deviation : 1;
}

/** The names of a table's values. A numbered one is named by its index in the file, as in `#1`. */
export function valueNames({ columns, featureCount, indexBase }: Shape): string[] {
  if (indexBase === undefined) return featureNames({ columns, codes: true });
  return Array.from({ length: featureCount }, (_, j) => `#${j + indexBase}`);
}

/** A model's features, as they follow from a table's columns and from the moments of its training rows. */
export class Layout {
  readonly dims: number;
  readonly columns: readonly PreparedColumn[];
  /** In the order of the features. Numbered features, as of LIBSVM, have none. */
  readonly slots: Slot[] = [];
  /** Of numbered features under `standardize`. They are not centred, since that would fill their rows. */
  readonly sparseScales: Float64Array | undefined;

  constructor(
    private readonly shape: Shape,
    profile: Moments | undefined,
    private readonly params: DesignParams,
  ) {
    const standard = (mean: number, scatter: number) =>
      params.standardize ? { center: mean, scale: scaleOf(mean, scatter, profile!.rows) } : UNSCALED;
    let [source, feature] = [0, 0];
    this.columns = shape.columns.map((column) => {
      const first = source;
      const fill: number[] = [];
      for (; source < first + widthOf(column); source++) {
        const mean = profile?.means[source] ?? 0;
        const scaling = column.categories ? UNSCALED : standard(mean, profile?.scatter[source] ?? 0);
        this.slots.push({ role: column.categories ? 'code' : 'number', source, feature, fill: mean, ...scaling });
        feature += column.categories?.length ?? 1;
        fill.push(mean);
      }
      if (!params.impute) return column;
      const gaps = profile!.gaps![first]!;
      if (gaps > 0) {
        const share = gaps / profile!.rows;
        const scaling = column.categories ? UNSCALED : standard(share, gaps * (1 - share));
        this.slots.push({ role: 'gap', source: first, feature: feature++, fill: 0, ...scaling });
      }
      return { ...column, ...(!column.categories && { fill }), ...(gaps > 0 && { flagged: true as const }) };
    });
    const isNumbered = shape.indexBase !== undefined;
    this.dims = isNumbered ? shape.featureCount : feature;
    if (isNumbered && params.standardize)
      this.sparseScales = profile!.means.map((mean, j) => standard(mean, profile!.scatter[j]!).scale);
  }

  /** Whether the table's values are the features already. */
  get isPlain(): boolean {
    return !this.params.standardize && this.slots.every(({ role }) => role === 'number') && !this.params.impute;
  }

  names(): string[] {
    return this.shape.indexBase === undefined ? preparedNames(this.columns) : valueNames(this.shape);
  }

  scaling(): Scaling | undefined {
    if (!this.params.standardize) return undefined;
    const centers = Array<number>(this.dims).fill(0);
    const scales = Array.from(this.sparseScales ?? centers.map(() => 1));
    for (const { role, feature, center, scale } of this.slots)
      if (role !== 'code') [centers[feature], scales[feature]] = [center, scale];
    return { centers, scales };
  }

  /** What prediction needs beyond the features' names, if anything. */
  preparation(): Preparation | undefined {
    const { columns } = this;
    const { naValues } = this.shape;
    const rest = {
      ...(naValues && { naValues }),
      ...(this.params.impute && { gaps: true as const }),
      ...this.scaling(),
    };
    const isNeeded = Object.keys(rest).length > 0 || columns.some((column) => Object.keys(column).length > 1);
    return isNeeded ? ({ columns, ...rest } as Preparation) : undefined;
  }
}
