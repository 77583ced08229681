import type { TablePlanContext } from './table.js';

/** On a fleet, gives the parts and notices of an earlier run while the files are unchanged. `key` has the options. */
export function reusePlan<Parts>(
  key: unknown,
  paths: readonly string[],
  context: TablePlanContext,
  plan: (context: TablePlanContext) => Promise<Parts>,
): Promise<Parts> {
  const { reuse, partitions, requested } = context;
  if (!reuse) return plan(context);
  return reuse([key, paths, requested && partitions], async ({ files, logger }) => {
    // The fleet watches the files that are touched, and a plan may pass over an empty one without reading it.
    for (const path of paths) await files.size(path);
    return plan({ files, logger, partitions, requested });
  });
}
