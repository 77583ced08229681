import type { Socket } from 'node:net';
import { createInterface } from 'node:readline';
import type { AgentReady } from '#protocol/agent.js';
import { currentPlatform } from '#protocol/launch.js';
import type { ProcessId } from '#protocol/launch.js';
import { NETWORK_CHUNK_BYTES } from '../../runtimes/runtime.js';
import type { Cluster, RuntimeContext } from '../../runtimes/runtime.js';
import { AgentLink, parseAgentLine } from '../agent-link.js';
import { openNetwork } from '../network-options.js';
import type { BaseBoot } from '../network-options.js';
import { Payload } from '../payload.js';
import { HostProblem } from '../problems.js';
import { RemoteAgent } from '../remote-agent.js';
import type { RemoteOptions } from '../remote-options.js';
import { Addresses } from './addresses.js';
import { Hub } from './hub.js';
import type { Ending, Launcher, Reports } from './launcher.js';

const EXPLAIN_MS = 5000;
const READDRESSED = { reason: 'restarted on an address that the other hosts reach', reclaimed: true };

/** A launch that has not been reported as over. */
interface Launch {
  socket?: Socket;
  agent?: RemoteAgent;
  /** Set while the launcher is asked why it ended. */
  explaining?: NodeJS.Timeout;
}

export async function openCallIn(
  options: RemoteOptions,
  context: RuntimeContext,
  makeLauncher: (reports: Reports) => Launcher | Promise<Launcher>,
): Promise<CallInCluster> {
  const boot = await openNetwork(options, context);
  const hub = await Hub.open(boot);
  let cluster: CallInCluster | undefined;
  try {
    const { warn, occupancy, onDelay } = context;
    const onEnd: Reports['onEnd'] = (id, cause) => cluster?.onEnd(id, cause);
    const launcher = await makeLauncher({ ticket: hub.ticket, warn, occupancy, onDelay, onEnd });
    return (cluster = new CallInCluster(context, boot, hub, launcher));
  } catch (error) {
    await hub.close();
    throw error;
  }
}

/** Each evaluator has an agent to itself, which a scheduler starts, and which calls the driver. */
export class CallInCluster implements Cluster {
  readonly chunkBytes = NETWORK_CHUNK_BYTES;
  /** An idle spare would hold a share of the cluster. */
  readonly spares = 0;
  readonly evaluators: number;
  readonly platform = currentPlatform();
  /** Takes each agent that is ready, in place of starting its evaluator. */
  onArrival?: (agent: RemoteAgent) => void;
  private readonly payload = new Payload();
  private readonly launches = new Map<ProcessId, Launch>();
  private readonly agents = new Map<RemoteAgent, ProcessId>();
  private readonly addresses: Addresses;
  private anyHasArrived = false;

  constructor(
    private readonly context: RuntimeContext,
    private readonly boot: BaseBoot,
    private readonly hub: Hub,
    private readonly launcher: Launcher,
  ) {
    this.evaluators = launcher.evaluators;
    this.addresses = new Addresses({
      agents: () => [...this.agents.keys()],
      expectsMore: () => this.launches.size > this.agents.size,
      replace: (agent) => this.report(this.agents.get(agent) ?? -1, READDRESSED),
      warn: context.warn,
    });
    hub.onCall = (socket) => this.onCall(socket);
  }

  /** A launch may wait in a queue for days. One that ends is noticed by its launcher. */
  launchTimeoutMs(): number {
    return Infinity;
  }

  launch(id: ProcessId, slot?: number): void {
    this.launches.set(id, {});
    this.launcher.start(id, slot);
  }

  kill(id: ProcessId, failed: boolean): void {
    this.report(id, { reason: 'killed by the driver' }, failed);
  }

  async close(): Promise<void> {
    const launches = [...this.launches.values()];
    this.launches.clear();
    this.addresses.stopWaiting();
    for (const launch of launches) this.hangUp(launch);
    await this.launcher.close().finally(() => this.hub.close());
  }

  /** Once an agent has come, the settings are sound: a problem is then one host's, or one moment's. */
  onEnd(id: ProcessId, cause: Ending | HostProblem): void {
    const launch = this.launches.get(id);
    if (!launch || launch.explaining) return;
    if (!(cause instanceof HostProblem)) this.report(id, cause);
    else if (this.anyHasArrived) this.report(id, { reason: cause.problem, advice: cause.fix }, true);
    else this.context.onFatal(cause);
  }

  private onCall(socket: Socket): void {
    let link: AgentLink | undefined;
    const lines = createInterface({ input: socket }).on('error', () => {});
    lines.on('line', (line) => {
      const message = parseAgentLine(line);
      if (!link && message?.type === 'node') link = this.admit(message.id ?? -1, message.host ?? '', socket);
      if (message) link?.receive(message);
    });
  }

  /** A scheduler may start a launch twice, or after it was given up. Only the first call of a wanted one is answered. */
  private admit(id: ProcessId, host: string, socket: Socket): AgentLink | undefined {
    const launch = this.launches.get(id);
    if (!launch || launch.socket) return void socket.destroy();
    launch.socket = socket;
    const link = new AgentLink(host, socket, this.boot, this.payload);
    socket.on('close', () => {
      link.fail('its connection closed');
      launch.agent?.lose('its connection closed');
    });
    link.ready
      .then(
        (ready) => this.welcome(id, host, ready, link),
        (cause: HostProblem | string) =>
          typeof cause === 'string' ? this.explain(id, { reason: cause, withHost: true }) : this.onEnd(id, cause),
      )
      .catch(this.context.onFatal);
    return link;
  }

  private async welcome(id: ProcessId, host: string, ready: AgentReady, link: AgentLink): Promise<void> {
    const launch = this.launches.get(id);
    if (!launch) return;
    const agent = new RemoteAgent(
      host,
      ready,
      { ...this.context, onExit: (_, reason, loss) => this.explain(id, { reason, ...loss }) },
      this.boot.network,
      (message) => link.send(message),
      (reason) => this.explain(id, { reason, withHost: true }),
    );
    link.onMessage = (message) => agent.receive(message);
    launch.agent = agent;
    this.agents.set(agent, id);
    this.anyHasArrived = true;
    this.launcher.arrived(id);
    // The address from which it reached the driver is known to lead somewhere.
    const source = launch.socket?.remoteAddress?.replace(/^::ffff:/, '');
    agent.address = ready.beacon.hosts.find((own) => own === source) ?? agent.address;
    await this.addresses.settle(agent);
    if (agent.lost) return;
    if (this.onArrival) this.onArrival(agent);
    else agent.launch(id);
  }

  private explain(id: ProcessId, seen: Ending): void {
    const launch = this.launches.get(id);
    if (!launch || launch.explaining) return;
    const report = (known?: Ending): void => this.report(id, known ?? seen, seen.withHost && !known?.reclaimed);
    launch.explaining = setTimeout(report, EXPLAIN_MS);
    this.dismiss(launch);
    Promise.resolve(this.launcher.explain?.(id, seen)).then(report).catch(this.context.onFatal);
  }

  private report(id: ProcessId, { reason, ...loss }: Ending, failed = false): void {
    const launch = this.launches.get(id);
    if (!launch) return;
    this.launches.delete(id);
    this.hangUp(launch);
    this.launcher.cancel(id, failed);
    this.context.onExit(id, reason, loss);
  }

  private hangUp(launch: Launch): void {
    clearTimeout(launch.explaining);
    this.dismiss(launch);
  }

  /** An agent ends its evaluator, and itself, when its input does. */
  private dismiss({ socket, agent }: Launch): void {
    socket?.end();
    if (!agent) return;
    this.agents.delete(agent);
    agent.lose('dismissed');
  }
}
