import { currentPlatform } from '#protocol/launch.js';
import type { AgentReady } from '#protocol/agent.js';
import type { HostProblem } from '../../deploy/problems.js';
import type { Check, RuntimeContext } from '../runtime.js';
import { failedCheck } from '../ssh/checks.js';
import type { SlurmCluster } from './cluster.js';

const QUEUE_LIMIT_MS = 60_000;

/** Has Slurm start one agent, as a run would. */
export async function checkOneJob(
  open: (context: RuntimeContext) => Promise<SlurmCluster>,
  context: RuntimeContext,
): Promise<Check[]> {
  const failed = (detail: string, fix: string): Check[] => [{ host: 'slurm', check: 'submit', ok: false, detail, fix }];
  let settle!: (checks: Check[]) => void;
  const settled = new Promise<Check[]>((resolve) => (settle = resolve));
  const cluster = await open({
    ...context,
    onExit: (_, reason) => settle(failed(reason, 'look the job up with `sacct` or `scontrol show job`')),
    onFatal: (problem) => settle([failedCheck(problem as HostProblem)]),
  });
  const late = failed(
    `no job started within ${QUEUE_LIMIT_MS / 1000} s`,
    '`squeue --start` says why; try another partition',
  );
  const timer = setTimeout(settle, QUEUE_LIMIT_MS, late);
  cluster.onArrival = (ready, address) => settle(describeArrival(ready, address));
  cluster.launch(0, 0);
  try {
    return await settled;
  } finally {
    clearTimeout(timer);
    await cluster.close();
  }
}

function describeArrival({ host, platform, driver, beacon }: AgentReady, address: string | undefined): Check[] {
  const check = (name: string, detail: string, fix?: string | false): Check => ({
    host,
    check: name,
    ok: !fix,
    detail,
    ...(fix && { fix }),
  });
  return [
    check('submit', 'a job started'),
    check(
      'node',
      platform,
      platform !== currentPlatform() && `use the driver's Node (${currentPlatform()}), or pass --allow-mixed-platforms`,
    ),
    check('addon', 'loads'),
    check('to driver', driver),
    address === undefined
      ? check(
          'from driver',
          `not at ${beacon.hosts.join(', ')}`,
          'open a --port-range in its firewall, or name the network with --interface',
        )
      : check('from driver', `at ${address}`),
  ];
}
