import { availableParallelism } from 'node:os';
import type { Duplex } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { AgentExit } from '#protocol/agent.js';
import type { AgentBoot, ToAgent } from '#protocol/agent.js';
import { currentPlatform } from '#protocol/launch.js';
import type { ProcessId } from '#protocol/launch.js';
import { SentLines } from '#protocol/line-credits.js';
import { spawnEvaluator } from '#spawn/evaluator-process.js';
import type { EvaluatorProcess } from '#spawn/evaluator-process.js';
import { NoCache, install } from './cache.js';
import { openChannel } from './channel.js';
import type { Channel, Listener } from './channel.js';
import type * as Links from './links.js';

const PEER_PROBE_MS = 3000;
const LAST_WORD_MS = 1000;
/** A scheduler signals each process of a job in turn, and the evaluator may be first. */
const OWN_SIGNAL_MS = 200;

/** Serves one driver on this host, and takes its evaluators with it when it ends. */
export class Agent implements Listener {
  private readonly channel: Channel;
  private links!: typeof Links;
  private files!: [worker: string, addon: string, ...koffi: string[]];
  private driver!: string;
  private onFile?: (data: string) => void;
  private readonly evaluators = new Map<ProcessId, EvaluatorProcess & { lines: SentLines }>();
  private silentMs = 0;
  private ending = false;

  /** `link` is the connection by which it has called in. Over SSH it has its standard streams instead. */
  constructor(
    private readonly boot: AgentBoot,
    private readonly link?: Duplex,
  ) {
    this.channel = openChannel(link ?? process.stdin, link ?? process.stdout, this);
  }

  async start(): Promise<void> {
    const { boot } = this;
    // Slurm sends SIGTSTP before it suspends a job, which would leave the run waiting for a silent evaluator.
    for (const signal of ['SIGTERM', 'SIGHUP', 'SIGINT', 'SIGTSTP']) process.on(signal, () => void this.end(1, signal));
    let code: number = AgentExit.addon;
    try {
      this.files = await install(boot, (hash) => this.fetch(hash));
      // Where the bundled ZeroMQ looks for its addon, as it does in an evaluator.
      process.argv[2] = this.files[1];
      this.links = await import('./links.js');
      code = AgentExit.noDriver;
      const driver = (this.driver = await this.links.findDriver(boot));
      code = AgentExit.network;
      const beacon = await this.links.openBeacon(boot);
      this.channel.send({ type: 'ready', platform: currentPlatform(), cores: availableParallelism(), beacon, driver });
    } catch (error) {
      return this.end(error instanceof NoCache ? AgentExit.cache : code, (error as Error).message);
    }
    setInterval(() => this.beat(), boot.beatIntervalMs);
  }

  onMessage(message: ToAgent): void {
    this.silentMs = 0;
    if (message.type === 'file') this.onFile?.(message.data);
    else if (message.type === 'launch') this.launch(message);
    else if (message.type === 'kill') this.evaluators.get(message.evaluator)?.kill();
    else if (message.type === 'credit') this.evaluators.get(message.evaluator)?.lines.credit(message.weight);
    else if (message.type === 'probe') {
      const probed = this.links.probe(message.target, PEER_PROBE_MS);
      void probed.then((host) => this.channel.send({ type: 'probed', id: message.id, host }));
    }
  }

  onClose(): void {
    void this.end(0, 'the driver is done');
  }

  private fetch(hash: string): Promise<string> {
    this.channel.send({ type: 'need', hash });
    return new Promise((resolve) => (this.onFile = resolve));
  }

  private beat(): void {
    this.channel.send({ type: 'beat' });
    this.silentMs += this.boot.beatIntervalMs;
    // Evaluators know a busy driver from a dead one, and end themselves. While one is left, the driver is there.
    if (this.silentMs > this.boot.network.driverTimeoutMs && this.evaluators.size === 0)
      void this.end(1, 'the driver fell silent');
  }

  private launch({ config, cwd, env }: ToAgent & { type: 'launch' }): void {
    if (this.ending) return;
    const evaluator = config.id;
    const lines = new SentLines();
    const child = spawnEvaluator({
      files: this.files,
      config: { ...config, driver: this.driver },
      cwd,
      env,
      onLine: (stream, line) => {
        this.channel.send({ type: 'line', evaluator, stream, line });
        return lines.add(line);
      },
    });
    this.evaluators.set(evaluator, { ...child, lines });
    void child.exited.then(async (reason) => {
      if (this.link && reason === 'SIGTERM') await sleep(OWN_SIGNAL_MS);
      this.evaluators.delete(evaluator);
      if (!this.ending) this.channel.send({ type: 'exit', evaluator, reason });
    });
  }

  private async end(code: number, reason: string): Promise<void> {
    if (this.ending) return;
    this.ending = true;
    // An ordinary exit can hang or crash in ZeroMQ's threads, and the last word can hang on a dead link.
    setTimeout(() => process.kill(process.pid, 'SIGKILL'), 2 * LAST_WORD_MS);
    const children = [...this.evaluators.values()];
    for (const child of children) child.kill();
    await Promise.all(children.map(({ exited }) => exited));
    this.channel.send({ type: 'ending', code, reason });
    await this.channel.drain();
    process.exit(code);
  }
}
