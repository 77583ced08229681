import type { Model } from '#predict';

/** A model whose raw score is a base plus a term for each feature. */
export interface Terms {
  /** For each score, a number for each feature: its coefficient, or the centre's value. */
  readonly rows: readonly (readonly number[])[];
  readonly base: readonly number[];
  readonly isDistance: boolean;
  readonly term: (own: number, value: number) => number;
}

export function termsOf({ kind, result }: Model<'linear' | 'logistic' | 'kmeans'>): Terms {
  if (kind === 'kmeans') {
    const rows = result.centers;
    return { rows, base: rows.map(() => 0), isDistance: true, term: (own, value) => (value - own) * (value - own) };
  }
  const rows = kind === 'linear' ? [result.coefficients] : result.coefficients;
  return { rows, base: [result.intercept].flat(), isDistance: false, term: (own, value) => own * value };
}
