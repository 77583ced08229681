import { badOption } from '#api/errors.js';
import { checkRemoteOptions } from '../../deploy/remote-options.js';
import { FLAG, TEXT, TEXT_LIST } from '../../option-rules.js';
import type { Rule } from '../../option-rules.js';
import type { RuntimeKind } from '../kind.js';
import type { Runtime } from '../runtime.js';
import type { SlurmOptions } from './options.js';

const AMOUNT: Rule = ['a string or a number', (value) => typeof value === 'string' || Number.isFinite(value)];
const MODE: Rule = ['"batch" or "steps"', (value) => value === 'batch' || value === 'steps'];
const RULES = { mode: MODE, partition: TEXT, account: TEXT, time: AMOUNT, memory: AMOUNT, extraArgs: TEXT_LIST };

/** Evaluators on a Slurm cluster: job steps inside an allocation, and batch jobs outside one. */
export function slurm(options: SlurmOptions = {}): Runtime {
  return {
    name: 'slurm',
    validate() {
      checkRemoteOptions(options, RULES);
      if (options.mode === 'steps' && !process.env.SLURM_JOB_ID) {
        throw badOption('--slurm-mode steps needs an allocation; start imru under salloc or sbatch');
      }
    },
    open: async (context) => (await import('./open.js')).openSlurm(options, context),
    check: async (context) => (await import('./open.js')).checkSlurm(options, context),
  };
}

export interface SlurmFlags {
  slurm?: boolean;
  slurmMode?: SlurmOptions['mode'];
  slurmPartition?: string;
  slurmAccount?: string;
  slurmTime?: string;
  slurmMemory?: string;
  slurmArg?: readonly string[];
}

export const SLURM: RuntimeKind<SlurmFlags> = {
  factory: 'slurm()',
  chosenBy: ['slurm'],
  flags: {
    slurm: { rule: FLAG, help: 'run evaluators on Slurm: srun inside an allocation, sbatch outside' },
    slurmMode: { rule: MODE, value: '<batch|steps>', help: 'use sbatch or srun, wherever the driver is' },
    slurmPartition: { rule: TEXT, value: '<name>', help: "the partition of each evaluator's batch job" },
    slurmAccount: { rule: TEXT, value: '<name>', help: 'its account' },
    slurmTime: { rule: TEXT, value: '<time>', help: 'its wall time, as sbatch --time takes it' },
    slurmMemory: { rule: TEXT, value: '<size>', help: 'its memory, as sbatch --mem takes it' },
    slurmArg: { rule: TEXT_LIST, value: '<arg>', repeatable: true, help: 'one more argument for sbatch or srun' },
  },
  create: ({ slurm: _, slurmMode, slurmPartition, slurmAccount, slurmTime, slurmMemory, slurmArg, ...remote }) =>
    slurm({
      ...remote,
      mode: slurmMode,
      partition: slurmPartition,
      account: slurmAccount,
      time: slurmTime,
      memory: slurmMemory,
      extraArgs: slurmArg,
    }),
};
