import { squaredDistance } from '../matrix.js';
import { NUMBER, NUMBERS, wholeNumber } from '../schema.js';
import { copyRow } from '../table/dense.js';
import { defineTableModel } from '../table/model.js';
import { MODEL_FIELDS } from './params.js';
import type { KMeansResult } from './update.js';

export const kmeansModel = defineTableModel<KMeansResult, number>({
  fields: { rows: wholeNumber(1), ...MODEL_FIELDS, sizes: NUMBERS, inertia: NUMBER },

  conflict: ({ features, centers }) =>
    centers.length > 0 && centers.every((center) => center.length === features.length)
      ? undefined
      : '"centers" must have rows with a number for each feature',

  columns: () => ['cluster'],

  apply(result) {
    const centers = result.centers.map((center) => Float64Array.from(center));
    const point = new Float64Array(result.features.length);
    return (table, row) => {
      copyRow(table, row, point);
      let [nearest, least] = [0, Infinity];
      centers.forEach((center, c) => {
        const distance = squaredDistance(point, center);
        if (distance < least) [nearest, least] = [c, distance];
      });
      return [nearest];
    };
  },
});
