import type { RemoteOptions } from '../../deploy/remote-options.js';

/** What each evaluator's job asks for. For job steps, only `memory` and `extraArgs` apply. */
export interface SlurmOptions extends RemoteOptions {
  /** Whether evaluators are batch jobs, or steps of the driver's job. Default: steps inside an allocation. */
  mode?: 'batch' | 'steps';
  partition?: string;
  account?: string;
  /** As `sbatch --time` takes it. An evaluator that runs out is resubmitted. */
  time?: string | number;
  /** As `sbatch --mem` takes it. */
  memory?: string | number;
  /** Further arguments for `sbatch` or `srun`. */
  extraArgs?: readonly string[];
}
