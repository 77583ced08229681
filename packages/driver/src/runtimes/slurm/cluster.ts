import type { AgentReady, FromAgent, ToAgent } from '#protocol/agent.js';
import { currentPlatform } from '#protocol/launch.js';
import type { ProcessId } from '#protocol/launch.js';
import { probe } from '#protocol/network.js';
import { post, readAll } from '#protocol/sockets.js';
import type { BaseBoot } from '../../deploy/network-options.js';
import { Payload } from '../../deploy/payload.js';
import { problemOfExit } from '../../deploy/problems.js';
import type { HostProblem } from '../../deploy/problems.js';
import { RemoteAgent } from '../../deploy/remote-agent.js';
import type { SecuredRouter } from '../../deploy/secured-router.js';
import { NETWORK_CHUNK_BYTES } from '../runtime.js';
import type { Cluster, RuntimeContext } from '../runtime.js';
import { BatchJobs } from './batch-jobs.js';
import type { Launcher } from './launcher.js';
import { jobScript } from './script.js';
import type { SlurmOptions } from './options.js';
import { JobSteps } from './job-steps.js';

const PROBE_MS = 3000;

/** Each evaluator has an agent to itself, which Slurm starts, and which calls the driver. */
export class SlurmCluster implements Cluster {
  readonly chunkBytes = NETWORK_CHUNK_BYTES;
  /** An idle spare would hold a share of the cluster. */
  readonly spares = 0;
  readonly evaluators: number;
  readonly platform = currentPlatform();
  private readonly payload = new Payload();
  private readonly launcher: Launcher;
  /** Launches that have not ended. An agent is there once it has called. */
  private readonly live = new Map<ProcessId, RemoteAgent | undefined>();
  /** Each node's address, tried once. */
  private readonly addresses = new Map<string, Promise<string | undefined>>();
  private readonly context: RuntimeContext;
  onArrival?: (ready: AgentReady, address: string | undefined) => void;

  constructor(
    private readonly options: SlurmOptions,
    context: RuntimeContext,
    private readonly boot: BaseBoot,
    private readonly router: SecuredRouter,
  ) {
    const onExit: RuntimeContext['onExit'] = (id, reason, loss) => {
      if (!this.live.has(id)) return;
      this.release(id);
      context.onExit(id, reason, loss);
    };
    this.context = { ...context, onExit };
    this.launcher = new (process.env.SLURM_JOB_ID ? JobSteps : BatchJobs)(options, {
      warn: context.warn,
      occupancy: context.occupancy,
      onEnd: (id, cause) => this.onEnd(id, cause),
    });
    this.evaluators = this.launcher.evaluators;
    readAll(router.socket, ([name, bytes]) => this.onMessage(name!, bytes)).catch(context.onFatal);
  }

  /** A job may wait in the queue for days. One that ends is noticed by asking Slurm. */
  launchTimeoutMs(): number {
    return Infinity;
  }

  launch(id: ProcessId, slot?: number): void {
    const { payload } = this;
    const [worker, addon] = [payload.worker, payload.ownAddon];
    const files = { [worker]: payload.file(worker)!, [addon]: payload.file(addon)! };
    const callBack = { port: this.router.port, name: `imru-agent-${id}`, files };
    const agent = payload.agentScript({ ...this.boot, worker, addons: [addon], callBack });
    this.live.set(id, undefined);
    this.launcher.start(id, jobScript(agent, this.options.remoteNode), slot);
  }

  kill(id: ProcessId): void {
    this.context.onExit(id, 'killed by the driver');
  }

  async close(): Promise<void> {
    const agents = [...this.live.values()];
    this.live.clear();
    for (const agent of agents) agent?.quit();
    await this.launcher.close();
    for (const agent of agents) agent?.lose('the run has ended');
    await Promise.all(this.addresses.values());
    await this.router.close();
  }

  /** Once an agent has come, the settings are sound: a problem is then one node's, or one moment's. */
  private onEnd(id: ProcessId, cause: string | HostProblem): void {
    if (typeof cause === 'string') this.context.onExit(id, cause);
    else if (this.addresses.size > 0) this.context.onExit(id, cause.message);
    else if (this.live.has(id)) this.context.onFatal(cause);
  }

  private release(id: ProcessId): void {
    const agent = this.live.get(id);
    this.live.delete(id);
    agent?.quit();
    agent?.lose('released');
    this.launcher.cancel(id);
  }

  private onMessage(name: Buffer, bytes: Buffer | undefined): void {
    const id = Number(/^imru-agent-(\d+)$/.exec(String(name))?.[1]);
    const message = this.live.has(id) ? parse(bytes) : undefined;
    if (!message) return;
    const agent = this.live.get(id);
    if (agent) agent.receive(message);
    else if (message.type === 'ready') {
      void this.welcome(id, message, (reply) => post(this.router.socket, [name, JSON.stringify(reply)]));
    } else if (message.type === 'ending') {
      this.onEnd(id, problemOfExit(message.host, message.code, message.reason) ?? message.reason);
    }
  }

  private async welcome(id: ProcessId, ready: AgentReady, send: (message: ToAgent) => void): Promise<void> {
    const agent = new RemoteAgent(ready.host, ready, this.context, this.boot.network, send, (reason) =>
      this.context.onExit(id, reason, { withHost: true }),
    );
    this.live.set(id, agent);
    this.launcher.arrived(id);
    // The driver stands in for the other nodes, which may not have started yet.
    if (!this.addresses.has(ready.host)) this.addresses.set(ready.host, probe(ready.beacon, PROBE_MS));
    const address = await this.addresses.get(ready.host);
    if (!this.live.has(id)) return;
    agent.address = address ?? agent.address;
    if (this.onArrival) this.onArrival(ready, address);
    else agent.launch(id);
  }
}

function parse(bytes: Buffer | undefined): FromAgent | undefined {
  try {
    return JSON.parse(String(bytes)) as FromAgent;
  } catch {
    return undefined;
  }
}
