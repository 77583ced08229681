import { probe } from '#protocol/network.js';
import { DOCTOR_PROBERS, othersOf } from '../../deploy/peers.js';
import { STAGES, failedCheck } from '../../deploy/problems.js';
import type { HostProblem } from '../../deploy/problems.js';
import type { Check } from '../runtime.js';
import { forEachHost } from './host.js';
import type { Host } from './host.js';

const PROBE_MS = 2000;

/** Takes every host as far as a run would, and tries the links between them. */
export async function checkHosts(hosts: Host[]): Promise<Check[]> {
  try {
    const problems = await forEachHost(hosts, (host) => host.connect());
    const up = hosts.filter(({ agent }) => agent);
    return (await Promise.all(hosts.map((host, i) => checkHost(host, problems[i], up)))).flat();
  } finally {
    await Promise.all(hosts.map((host) => host.close()));
  }
}

async function checkHost(host: Host, problem: HostProblem | undefined, up: Host[]): Promise<Check[]> {
  const { name, agent, connection } = host;
  const passed = (check: string, detail: string): Check => ({ host: name, check, ok: true, detail });
  const early = [
    passed('login', 'accepted'),
    passed('node', `v${connection?.link.nodeVersion}`),
    passed('addon', 'loads'),
  ];
  if (!agent)
    return problem
      ? [
          ...early.slice(
            0,
            STAGES.findIndex((stage) => stage === problem.stage),
          ),
          failedCheck(problem),
        ]
      : early;

  const { beacon, driver, platform } = agent.ready;
  const expected = up[0]!.agent?.ready.platform ?? platform;
  const node = `v${connection?.link.nodeVersion}, ${platform}`;
  const fix = `use the Node version and architecture of ${up[0]!.name} (${expected}), or pass --allow-mixed-platforms`;
  early[1] = platform === expected ? passed('node', node) : { host: name, check: 'node', ok: false, detail: node, fix };

  const others = othersOf(up, host, DOCTOR_PROBERS);
  const [fromDriver, ...found] = await Promise.all([
    probe(beacon, PROBE_MS),
    ...others.map(async (other) => other.agent?.probe(beacon)),
  ]);
  const blocked = others.filter((_, i) => found[i] === undefined);
  const reached =
    others.length === 0 ? 'there is no other host' : `${others.length} reach it at ${[...new Set(found)].join(', ')}`;
  return [
    ...early,
    passed('to driver', driver.startsWith('ipc:') ? 'through the SSH connection' : driver),
    passed('from driver', fromDriver === undefined ? 'by SSH alone, which is enough' : `at ${fromDriver}`),
    blocked.length > 0 ? failedCheck(host.unreachableFrom(blocked, agent)) : passed('peers', reached),
  ];
}
