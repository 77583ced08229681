import { checkRemoteOptions, openNetwork } from '../../deploy/network-options.js';
import type { RemoteOptions } from '../../deploy/network-options.js';
import { openSecuredRouter } from '../../deploy/secured-router.js';
import { RUNTIME_RULES } from '../../options.js';
import type { Rule } from '../../options.js';
import type { Runtime, RuntimeContext } from '../runtime.js';
import { checkSlurm } from './checks.js';
import { SlurmCluster } from './cluster.js';

/** What each evaluator's job asks for. Inside an allocation, only `memory` and `extraArgs` apply. */
export interface SlurmOptions extends RemoteOptions {
  partition?: string;
  account?: string;
  /** As `sbatch --time` takes it. An evaluator that runs out is resubmitted. */
  time?: string | number;
  /** As `sbatch --mem` takes it. */
  memory?: string | number;
  /** Further arguments for `sbatch` or `srun`. */
  extraArgs?: readonly string[];
}

const AMOUNT: Rule = ['a string or a number', (value) => typeof value === 'string' || Number.isFinite(value)];
const RULES: Record<string, Rule> = {
  partition: RUNTIME_RULES.slurmPartition,
  account: RUNTIME_RULES.slurmAccount,
  time: AMOUNT,
  memory: AMOUNT,
  extraArgs: RUNTIME_RULES.slurmArg,
};

/** Evaluators on a Slurm cluster: job steps inside an allocation, and batch jobs outside one. */
export function slurm(options: SlurmOptions = {}): Runtime {
  const open = async (context: RuntimeContext): Promise<SlurmCluster> => {
    const boot = await openNetwork(options, context);
    return new SlurmCluster(options, context, boot, await openSecuredRouter(boot.network));
  };
  return {
    name: 'slurm',
    validate: () => checkRemoteOptions(options, RULES),
    open,
    check: (context) => checkSlurm(open, context),
  };
}
