import { currentPlatform } from '#protocol/launch.js';
import { probe } from '#protocol/network.js';
import type { Check, RuntimeContext } from '../../runtimes/runtime.js';
import { DOCTOR_PROBERS, othersOf } from '../peers.js';
import { HostProblem, failedCheck, unreachableFrom } from '../problems.js';
import type { RemoteAgent } from '../remote-agent.js';
import type { CallInCluster } from './cluster.js';

const QUEUE_LIMIT_MS = 60_000;
const PROBE_MS = 3000;

export interface Survey {
  /** The scheduler, and its word for what it starts, as `slurm` and `job`. */
  host: string;
  unit: string;
  /** How many agents to start. Default 1. */
  count?: number;
  /** What to do about one that ends without a word, and about one that does not start. */
  endedFix: string;
  lateFix: string;
}

/** Has the scheduler start agents, as a run would, and tries the links between their hosts. */
export async function checkCallIn(
  open: (context: RuntimeContext) => Promise<CallInCluster>,
  context: RuntimeContext,
  { host, unit, count = 1, endedFix, lateFix }: Survey,
): Promise<Check[]> {
  const agents: RemoteAgent[] = [];
  const problems: HostProblem[] = [];
  let finish!: () => void;
  const finished = new Promise<void>((resolve) => (finish = resolve));
  const tally = (): void => {
    if (agents.length + problems.length >= count) finish();
  };
  const fail = (problem: unknown, fix = endedFix): void => {
    const detail = problem instanceof Error ? problem.message : String(problem);
    problems.push(problem instanceof HostProblem ? problem : new HostProblem(host, 'submit', detail, fix));
    tally();
  };
  const cluster = await open({
    ...context,
    onExit: (_, reason, loss) => fail(reason, loss?.advice),
    onFatal: (problem) => fail(problem),
  });
  cluster.onArrival = (agent) => {
    agents.push(agent);
    tally();
  };
  const timer = setTimeout(() => {
    const late = agents.length > 0 ? `only ${agents.length} of ${count} ${unit}s` : `no ${unit}`;
    fail(`${late} started within ${QUEUE_LIMIT_MS / 1000} s`, lateFix);
    finish();
  }, QUEUE_LIMIT_MS);
  try {
    for (let id = 0; id < count; id++) cluster.launch(id, id + 1);
    await finished;
    agents.sort((a, b) => a.name.localeCompare(b.name, 'en', { numeric: true }));
    const checks = await Promise.all(
      agents.map((agent) => checkAgent(agent, othersOf(agents, agent, DOCTOR_PROBERS), unit)),
    );
    return [...checks.flat(), ...problems.map(failedCheck)];
  } finally {
    clearTimeout(timer);
    await cluster.close();
  }
}

async function checkAgent(
  { name, ready, address }: RemoteAgent,
  others: RemoteAgent[],
  unit: string,
): Promise<Check[]> {
  const { platform, driver, beacon } = ready;
  const check = (what: string, detail: string, fix?: string | false): Check => ({
    host: name,
    check: what,
    ok: !fix,
    detail,
    ...(fix && { fix }),
  });
  const own = currentPlatform();
  const checks = [
    check('submit', `a ${unit} started`),
    check('node', platform, platform !== own && `use the driver's Node (${own}), or pass --allow-mixed-platforms`),
    check('addon', 'loads'),
    check('to driver', driver),
  ];
  if (others.length === 0) {
    // With no other host to ask, the driver is the only one that can find a firewall.
    const found = await probe(beacon, PROBE_MS);
    const fix = !found && 'open a --port-range in its firewall, or name the network with --interface';
    return [...checks, check('from driver', found ? `at ${found}` : `not at ${beacon.hosts.join(', ')}`, fix)];
  }
  const advertised = { ...beacon, hosts: [address] };
  const found = await Promise.all(others.map((other) => other.probe(advertised)));
  const blocked = others.filter((_, i) => found[i] === undefined).map((other) => other.name);
  if (blocked.length > 0) return [...checks, failedCheck(unreachableFrom(blocked, name, advertised))];
  return [...checks, check('peers', `${others.length} reach it at ${address}`)];
}
