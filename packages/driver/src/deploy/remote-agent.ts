import type { AgentReady, FromAgent, ToAgent } from '#protocol/agent.js';
import type { ProcessId } from '#protocol/launch.js';
import { HeardLines } from '#protocol/line-credits.js';
import type { Network, Target } from '#protocol/network.js';
import type { Loss } from '../core/loss.js';
import type { RuntimeContext } from '../runtimes/runtime.js';

/** The driver's side of an agent that is ready, whatever carries its messages. */
export class RemoteAgent {
  /** The address at which other hosts reach this one. */
  address: string;
  readonly evaluators = new Set<ProcessId>();
  lost = false;
  private readonly probes = new Map<number, (host?: string) => void>();
  private readonly lines = new Map<ProcessId, HeardLines>();
  private nextProbe = 0;
  private silentMs = 0;
  private readonly pulse: NodeJS.Timeout;

  constructor(
    readonly name: string,
    readonly ready: AgentReady,
    private readonly context: RuntimeContext,
    private readonly network: Network,
    private readonly send: (message: ToAgent) => void,
    /** Called once, before its evaluators' exits are reported. */
    private readonly onLost: (reason: string) => void,
  ) {
    this.address = ready.beacon.hosts[0]!;
    // Silence is counted in beats of this timer, so time during which the driver was blocked is not.
    this.pulse = setInterval(() => {
      this.silentMs += context.beatIntervalMs;
      if (this.silentMs > network.linkTimeoutMs) this.lose(`${network.linkTimeoutMs} ms of silence`);
      else send({ type: 'beat' });
    }, context.beatIntervalMs);
  }

  receive(message: FromAgent): void {
    this.silentMs = 0;
    if (message.type === 'probed') this.probes.get(message.id)?.(message.host);
    else if (message.type === 'ending') this.lose(message.reason);
    else if (message.type === 'exit') this.exit(message.evaluator, message.reason);
    else if (message.type === 'line') this.onLine(message);
  }

  /** The first of the target's addresses that works from this host. */
  probe(target: Target): Promise<string | undefined> {
    if (this.lost) return Promise.resolve(undefined);
    const id = this.nextProbe++;
    this.send({ type: 'probe', id, target });
    return new Promise<string | undefined>((resolve) => this.probes.set(id, resolve)).finally(() =>
      this.probes.delete(id),
    );
  }

  launch(id: ProcessId): void {
    const { cwd, env, beatIntervalMs, memoryMb } = this.context;
    const config = { id, listen: this.address, host: this.name, network: this.network, beatIntervalMs, memoryMb };
    this.evaluators.add(id);
    this.lines.set(id, new HeardLines());
    this.send({ type: 'launch', config, cwd, env });
  }

  kill(evaluator: ProcessId): void {
    this.send({ type: 'kill', evaluator });
  }

  lose(reason: string): void {
    if (this.lost) return;
    this.lost = true;
    clearInterval(this.pulse);
    for (const resolve of this.probes.values()) resolve();
    this.onLost(reason);
    for (const evaluator of this.evaluators) this.exit(evaluator, reason, { withHost: true });
  }

  private onLine({ evaluator, stream, line }: FromAgent & { type: 'line' }): void {
    const heard = this.lines.get(evaluator);
    if (!heard) return;
    const room = this.context.onLine(evaluator, stream, line);
    const weight = heard.add(line);
    if (weight) void Promise.resolve(room).then(() => this.lost || this.send({ type: 'credit', evaluator, weight }));
  }

  private exit(evaluator: ProcessId, reason: string, loss?: Loss): void {
    this.lines.delete(evaluator);
    if (this.evaluators.delete(evaluator)) this.context.onExit(evaluator, reason, loss);
  }
}
