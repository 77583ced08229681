import { existsSync } from 'node:fs';
import { availableParallelism, hostname } from 'node:os';
import { AgentExit } from '#protocol/agent.js';
import type { AgentBoot, ToAgent } from '#protocol/agent.js';
import { spawnEvaluator } from '#protocol/evaluator-process.js';
import type { EvaluatorProcess } from '#protocol/evaluator-process.js';
import { currentPlatform } from '#protocol/launch.js';
import type { ProcessId } from '#protocol/launch.js';
import { install } from './cache.js';
import { stdioChannel } from './channel.js';
import type { Channel, Listener } from './channel.js';
import type * as Links from './links.js';

const PEER_PROBE_MS = 3000;
const LAST_WORD_MS = 1000;
const HOST = process.env.SLURMD_NODENAME ?? hostname();

/** Serves one driver on this host, and takes its evaluators with it when it ends. */
export class Agent implements Listener {
  private channel?: Channel;
  private links!: typeof Links;
  private files!: [worker: string, addon: string];
  private driver!: string;
  private onFile?: (data: string) => void;
  private readonly evaluators = new Map<ProcessId, EvaluatorProcess>();
  private silentMs = 0;
  private ending = false;

  constructor(private readonly boot: AgentBoot) {}

  async start(): Promise<void> {
    const { boot } = this;
    for (const signal of ['SIGTERM', 'SIGHUP', 'SIGINT']) {
      const sender = boot.callBack ? ' from Slurm: cancelled, pre-empted or out of wall time' : '';
      process.on(signal, () => void this.end(1, signal + sender));
    }
    if (!boot.callBack) this.channel = stdioChannel(this);
    let code: number = AgentExit.install;
    try {
      this.files = await install(boot, (hash) => this.fetch(hash));
      // Where the bundled ZeroMQ looks for its addon, as it does in an evaluator.
      process.argv[2] = this.files[1];
      this.links = await import('./links.js');
      code = AgentExit.noDriver;
      const { host, endpoint } = await this.links.findDriver(boot);
      this.driver = endpoint;
      this.channel ??= this.links.socketChannel(boot, host!, this);
      code = AgentExit.network;
      const beacon = await this.links.openBeacon(boot);
      const about = { host: HOST, platform: currentPlatform() };
      this.channel.send({ type: 'ready', ...about, cores: availableParallelism(), beacon, driver: endpoint });
    } catch (error) {
      return this.end(code, (error as Error).message);
    }
    setInterval(() => this.beat(), boot.beatIntervalMs);
  }

  onMessage(message: ToAgent): void {
    this.silentMs = 0;
    if (message.type === 'file') this.onFile?.(message.data);
    else if (message.type === 'launch') this.launch(message);
    else if (message.type === 'kill') this.evaluators.get(message.evaluator)?.kill();
    else if (message.type === 'quit') this.onClose();
    else if (message.type === 'probe') {
      const probed = this.links.probe(message.target, PEER_PROBE_MS);
      void probed.then((host) => this.channel!.send({ type: 'probed', id: message.id, host }));
    }
  }

  onClose(): void {
    void this.end(0, 'the driver is done');
  }

  private fetch(hash: string): Promise<string> {
    if (this.boot.callBack) return Promise.resolve(this.boot.callBack.files[hash]!);
    this.channel!.send({ type: 'need', hash });
    return new Promise((resolve) => (this.onFile = resolve));
  }

  private beat(): void {
    this.channel!.send({ type: 'beat' });
    this.silentMs += this.boot.beatIntervalMs;
    // Evaluators know a busy driver from a dead one, and end themselves. While one is left, the driver is there.
    if (this.silentMs > this.boot.network.driverTimeoutMs && this.evaluators.size === 0)
      void this.end(1, 'the driver fell silent');
  }

  private launch({ config, cwd, env }: ToAgent & { type: 'launch' }): void {
    if (this.ending) return;
    const evaluator = config.id;
    const child = spawnEvaluator({
      files: this.files,
      config: { ...config, driver: this.driver },
      cwd: existsSync(cwd) ? cwd : process.cwd(),
      env,
      onLine: (stream, line) => this.channel!.send({ type: 'line', evaluator, stream, line }),
    });
    this.evaluators.set(evaluator, child);
    void child.exited.then((reason) => {
      this.evaluators.delete(evaluator);
      if (!this.ending) this.channel!.send({ type: 'exit', evaluator, reason });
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
    if (this.channel) this.channel.send({ type: 'ending', host: HOST, code, reason });
    else console.error(reason);
    await this.channel?.drain();
    process.exit(code);
  }
}
