import { expandNodes } from './allocation.js';
import { finish, startCommand } from './commands.js';

/**
 * How many of the job's GPUs each node has, if steps must be told. A step that names none asks for what the job did:
 * with `--gpus`, for more than one node has, and with `--gpus-per-task`, for the same GPUs as the node's other steps.
 */
export async function gpusToAskFor(extraArgs: readonly string[] = []): Promise<Map<string, number>> {
  const { SLURM_GPUS, SLURM_GPUS_PER_TASK, SLURM_JOB_ID = '' } = process.env;
  if (!(SLURM_GPUS || SLURM_GPUS_PER_TASK) || extraArgs.some((arg) => /^(-G|--gpus|--gres(=|$))/.test(arg)))
    return new Map();
  const { stdout } = await finish(startCommand('scontrol', ['--details', 'show', 'job', SLURM_JOB_ID]));
  return parseGpus(stdout);
}

/** From lines such as `Nodes=n[1-2] CPU_IDs=0-7 Mem=500 GRES=gpu:a100:2(IDX:0-1)`. */
export function parseGpus(details: string): Map<string, number> {
  return new Map(
    [...details.matchAll(/^ *Nodes=(\S+) .* GRES=(.*)/gm)].flatMap(([, nodes, resources]) => {
      const counts = [...resources!.matchAll(/(?:^|,)gpu(?::[^:(,]+)?:(\d+)(?=$|[(,])/g)];
      const total = counts.reduce((sum, [, count]) => sum + Number(count), 0);
      return expandNodes(nodes!).map((name) => [name, total] as const);
    }),
  );
}
