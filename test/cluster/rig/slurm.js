import { randomBytes } from 'node:crypto';
import { until } from './host.js';

const SLURM_CONF = '/run/slurm/slurm.conf';
const MUNGE_KEY = randomBytes(128);
/** Slurm wants a device for each GPU, and takes any. */
const GPU_DEVICES = ['/dev/full', '/dev/zero'];

function configuration(controller, nodes, { name, cpus, gpus, database, settings }) {
  const names = nodes.map((node) => node.name).join(',');
  return `ClusterName=${name}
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
${gpus ? 'GresTypes=gpu' : ''}
${database ? `AccountingStorageType=accounting_storage/slurmdbd\nAccountingStorageHost=${database}` : ''}
NodeName=${names} CPUs=${cpus} RealMemory=16000 ${gpus ? `Gres=gpu:${GPU_DEVICES.length}` : ''}
PartitionName=main Nodes=${names} Default=YES State=UP
${settings.join('\n')}
`;
}

/**
 * Starts slurmctld on `controller`, slurmd on each node, and munged on all. They share no files. `settings` are more
 * lines of slurm.conf, and `gpus` gives each node two. `database` names the host of slurmdbd, which limits and a second
 * cluster need; it is started if that is the controller.
 */
export async function startSlurm(controller, nodes, { name = 'rig', cpus = 4, gpus, database, settings = [] } = {}) {
  await Promise.all(
    [...new Set([controller, ...nodes])].map(async (host) => {
      host.env.SLURM_CONF = SLURM_CONF;
      host.write(SLURM_CONF, configuration(controller, nodes, { name, cpus, gpus, database, settings }));
      if (gpus) host.write('/run/slurm/gres.conf', GPU_DEVICES.map((file) => `Name=gpu File=${file}\n`).join(''));
      host.write('/run/munge/key', MUNGE_KEY, 0o600);
      const files = ['key-file=/run/munge/key', 'pid-file=/run/munge/pid', 'seed-file=/run/munge/seed'];
      await host.serve(['munged', '--foreground', ...files.map((file) => `--${file}`)], /Created \d+ work thread/);
    }),
  );
  if (database === controller.name) await startDatabase(controller);
  await startController(controller);
  await Promise.all(nodes.map((node) => node.serve(['slurmd', '-D'], /slurmd started/)));
  await until('idle Slurm nodes', async () => {
    const idle = await controller.run(['sinfo', '--noheader', '--Node', '--partition=main', '--format=%t']);
    return idle === 'idle\n'.repeat(nodes.length);
  });
}

export async function startController(controller) {
  controller.slurmctld = await controller.serve(['slurmctld', '-D'], /Running as primary controller/);
}

async function startDatabase(host) {
  const storage = ['--no-defaults', '--user=root', '--datadir=/run/database', '--innodb-log-file-size=8M'];
  await host.sh(`mkdir /run/mysqld; mariadb-install-db ${storage.join(' ')} --force --skip-test-db`);
  await host.serve(
    ['mariadbd', ...storage, '--skip-grant-tables', '--bind-address=127.0.0.1'],
    /ready for connections/,
  );
  const settings = [
    `DbdHost=${host.name}`,
    'SlurmUser=root',
    'StorageType=accounting_storage/mysql',
    'StorageHost=127.0.0.1',
  ];
  host.write('/run/slurm/slurmdbd.conf', `${settings.join('\n')}\n`, 0o600);
  await host.serve(['slurmdbd', '-D'], /slurmdbd version \S+ started/);
}
