import type { Measure } from '../metrics/index.js';

/** What a partition's rows say of the model. */
export interface Scored {
  /** For a model that predicts labels or ratings. */
  measure?: Measure;
  /** For k-means. */
  distances?: { weight: number; inertia: number };
  /** `strangers` are ratings whose user or item the model lacks. */
  counts: { rows: number; dropped: number; strangers: number };
  droppedBy: [column: string, rows: number][];
}
