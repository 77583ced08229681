import type { Command } from 'commander';

export function collect(text: string, earlier: string[] = []): string[] {
  return [...earlier, text];
}

/** Where evaluators run. They are named as the options of `run` are. */
export function addRuntimeFlags(command: Command): Command {
  return command
    .optionsGroup('Clusters:')
    .option('--hosts <a,b>', 'run evaluators on these hosts, over SSH')
    .option('--hostfile <file>', 'the same, from lines of HOST [slots=N] [address=IP]')
    .option('--ssh-config <file>', 'in place of ~/.ssh/config')
    .option('--slurm', 'run evaluators on Slurm: srun inside an allocation, sbatch outside')
    .option('--slurm-partition <name>', "each evaluator's partition")
    .option('--slurm-account <name>', 'its account')
    .option('--slurm-time <time>', 'its wall time')
    .option('--slurm-memory <size>', 'its memory')
    .option('--slurm-arg <arg>', 'one more argument for sbatch or srun (repeatable)', collect)
    .option('--remote-node <path>', "Node's path on the hosts, if it is off their PATH")
    .option('--interface <name|cidr>', 'the network between hosts (default: all are tried)')
    .option('--driver-address <address>', 'where hosts reach this machine (default: all are tried)')
    .option('--port-range <a-b>', 'the ports to listen on')
    .option('--encryption', 'encrypt and authenticate every link (default)')
    .option('--no-encryption', 'do neither: anyone who reaches a port can take part in the run')
    .optionsGroup('Options:');
}
