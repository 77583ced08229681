import { randomBytes } from 'node:crypto';
import { until } from './host.js';

const SLURM_CONF = '/run/slurm/slurm.conf';

function configuration(controller, nodes, cpus) {
  const names = nodes.map(({ name }) => name).join(',');
  return `ClusterName=rig
SlurmctldHost=${controller.name}
SlurmUser=root
AuthType=auth/munge
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
DefMemPerCPU=500
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1
ReturnToService=2
StateSaveLocation=/run/slurm/state
SlurmdSpoolDir=/run/slurm/spool
NodeName=${names} CPUs=${cpus} RealMemory=16000
PartitionName=main Nodes=${names} Default=YES State=UP
`;
}

/** Starts slurmctld on `controller`, slurmd on each node, and munged on all. They share no files. */
export async function startSlurm(controller, nodes, { cpus = 4 } = {}) {
  const key = randomBytes(128);
  await Promise.all(
    [...new Set([controller, ...nodes])].map(async (host) => {
      host.env.SLURM_CONF = SLURM_CONF;
      host.write(SLURM_CONF, configuration(controller, nodes, cpus));
      host.write('/run/munge/key', key, 0o600);
      const files = ['key-file=/run/munge/key', 'pid-file=/run/munge/pid', 'seed-file=/run/munge/seed'];
      await host.serve(['munged', '--foreground', ...files.map((file) => `--${file}`)], /Created \d+ work thread/);
    }),
  );
  controller.slurmctld = await controller.serve(['slurmctld', '-D'], /Running as primary controller/);
  await Promise.all(nodes.map((node) => node.serve(['slurmd', '-D'], /slurmd started/)));
  await until('idle Slurm nodes', async () => {
    const idle = await controller.run(['sinfo', '--noheader', '--Node', '--format=%t']);
    return idle === 'idle\n'.repeat(nodes.length);
  });
}
