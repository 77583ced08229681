import { InputError } from '#api';
import { stack } from '../matrix.js';
import { listNames } from '../table/features.js';
import type { Layout } from '../table/layout.js';
import { matchFeatures } from '../table/saved-weights.js';
import type { Settings } from './params.js';

/** Where the first start begins, if the user says so. A saved model's features are matched by name. */
export function savedCenters({ k, centers, init }: Settings, layout: Layout): Float64Array | undefined {
  if (init) {
    if (centers) throw new InputError('set `init` or `centers`, not both');
    if (init.centers.length !== k)
      throw new InputError(`--k is ${k}, but the model of --init has ${init.centers.length} centres; leave --k out`);
    const matches = matchFeatures(init, layout);
    if (matches.some(({ position }) => position < 0) || init.features.length !== layout.dims) {
      const [theirs, ours] = [listNames(init.features), listNames(layout.names())];
      throw new InputError(
        `--init: the model has the features ${theirs}, but the data has ${ours}; choose them with --columns`,
      );
    }
    centers = init.centers.map((center) =>
      matches.flatMap(({ position, stretch, shift }) =>
        position < center.length ? (center[position]! - shift) / stretch : [],
      ),
    );
  }
  if (centers && (centers.length !== k || centers.some((center) => center.length !== layout.dims))) {
    throw new InputError(`centers must have ${k} rows, as k says, of ${layout.dims} numbers, as the data has`);
  }
  return centers && stack(centers);
}
