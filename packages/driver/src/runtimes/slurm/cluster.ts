import { AgentExit, OLDEST_NODE } from '#protocol/agent.js';
import type { AgentReady, FromAgent, ToAgent } from '#protocol/agent.js';
import { currentPlatform } from '#protocol/launch.js';
import type { EvaluatorId } from '#protocol/messages.js';
import { probe } from '#protocol/network.js';
import { post, readAll } from '#protocol/sockets.js';
import type { BaseBoot } from '../../deploy/network-options.js';
import { Payload } from '../../deploy/payload.js';
import { problemOfExit } from '../../deploy/problems.js';
import { RemoteAgent } from '../../deploy/remote-agent.js';
import type { SecuredRouter } from '../../deploy/secured-router.js';
import { NETWORK_CHUNK_BYTES } from '../runtime.js';
import type { Cluster, RuntimeContext } from '../runtime.js';
import { Batch, Steps, shellScript } from './launchers.js';
import type { Launcher } from './launchers.js';
import type { SlurmOptions } from './slurm.js';

const DEFAULT_BATCH_EVALUATORS = 4;
const PROBE_MS = 3000;

/** It runs before the agent's code is even parsed, which an old Node could not do. */
const NODE_CHECK =
  `var v = process.versions.node.split("."); ` +
  `if ((v[0] - ${OLDEST_NODE[0]} || v[1] - ${OLDEST_NODE[1]}) < 0) process.exit(${AgentExit.oldNode});`;

export function insideAllocation(): boolean {
  return Boolean(process.env.SLURM_JOB_ID);
}

/** As many as the allocation has tasks, or else CPUs, which Slurm writes as `8(x2),4`. */
function allocatedTasks(): number {
  const { SLURM_NTASKS, SLURM_JOB_CPUS_PER_NODE = '1' } = process.env;
  const groups = [...SLURM_JOB_CPUS_PER_NODE.matchAll(/(\d+)(?:\(x(\d+)\))?/g)];
  return Number(SLURM_NTASKS) || groups.reduce((cpus, [, each, nodes = 1]) => cpus + Number(each) * Number(nodes), 0);
}

/** Each evaluator has an agent to itself, which Slurm starts, and which calls the driver. */
export class SlurmCluster implements Cluster {
  readonly chunkBytes = NETWORK_CHUNK_BYTES;
  /** An idle spare would hold a share of the cluster. */
  readonly spares = 0;
  readonly evaluators = insideAllocation() ? allocatedTasks() : DEFAULT_BATCH_EVALUATORS;
  readonly platform = currentPlatform();
  private readonly payload = new Payload();
  private readonly launcher: Launcher;
  /** Launches that have not ended. An agent is there once it has called. */
  private readonly live = new Map<EvaluatorId, RemoteAgent | undefined>();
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
    const onExit = (id: EvaluatorId, reason: string): void => {
      if (!this.live.has(id)) return;
      this.release(id);
      context.onExit(id, reason);
    };
    this.context = { ...context, onExit };
    this.launcher = new (insideAllocation() ? Steps : Batch)(options, { ...context, onEnd: onExit });
    readAll(router.socket, ([name, bytes]) => this.onMessage(name!, bytes)).catch(context.onFatal);
  }

  /** A job may wait in the queue for days. One that ends is noticed by asking Slurm. */
  launchTimeoutMs(): number {
    return Infinity;
  }

  launch(id: EvaluatorId, slot?: number): void {
    const { payload } = this;
    const [worker, addon] = [payload.worker, payload.ownAddon];
    const files = { [worker]: payload.file(worker)!, [addon]: payload.file(addon)! };
    const callBack = { port: this.router.port, name: `imru-agent-${id}`, files };
    const agent = payload.agentScript({ ...this.boot, worker, addons: [addon], callBack });
    this.live.set(id, undefined);
    this.launcher.start(
      id,
      shellScript(`${NODE_CHECK}\neval(${JSON.stringify(agent)});`, this.options.remoteNode),
      slot === 0,
    );
  }

  kill(id: EvaluatorId): void {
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

  private release(id: EvaluatorId): void {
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
    else if (message.type === 'ready')
      void this.welcome(id, message, (reply) => post(this.router.socket, [name, JSON.stringify(reply)]));
    else if (message.type === 'ending') {
      const problem = problemOfExit('a Slurm node', message.code, message.reason);
      if (problem) this.context.onFatal(problem);
      else this.context.onExit(id, message.reason);
    }
  }

  private async welcome(id: EvaluatorId, ready: AgentReady, send: (message: ToAgent) => void): Promise<void> {
    const agent = new RemoteAgent(ready.host, ready, this.context, this.boot.network, send, (reason) =>
      this.context.onExit(id, reason),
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
