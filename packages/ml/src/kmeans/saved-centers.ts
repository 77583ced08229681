import { InputError } from '#api';
import { stack } from '../matrix.js';
import { listNames, positionsIn } from '../table/features.js';
import type { Settings } from './params.js';

/** Where the first start begins, if the user says so. A saved model's features are matched by name. */
export function savedCenters({ k, centers, init }: Settings, features: readonly string[]): Float64Array | undefined {
  if (init) {
    if (centers) throw new InputError('set `init` or `centers`, not both');
    if (init.centers.length !== k)
      throw new InputError(`--k is ${k}, but the model of --init has ${init.centers.length} centres; leave --k out`);
    const positions = positionsIn(init.features, features);
    if (positions.includes(-1) || init.features.length !== features.length) {
      const [theirs, ours] = [listNames(init.features), listNames(features)];
      throw new InputError(
        `--init: the model has the features ${theirs}, but the data has ${ours}; choose them with --columns`,
      );
    }
    centers = init.centers.map((center) => positions.flatMap((position) => center[position] ?? []));
  }
  if (centers && (centers.length !== k || centers.some((center) => center.length !== features.length))) {
    throw new InputError(`centers must have ${k} rows, as k says, of ${features.length} numbers, as the data has`);
  }
  return centers && stack(centers);
}
