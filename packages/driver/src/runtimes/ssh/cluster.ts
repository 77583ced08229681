import { CodedError } from '#api/errors.js';
import { cancelled } from '#engine/failure.js';
import type { ProcessId } from '#protocol/launch.js';
import { othersOf } from '../../deploy/peers.js';
import type { HostProblem } from '../../deploy/problems.js';
import { placeLaunches } from '../placement.js';
import type { Placement } from '../placement.js';
import { NETWORK_CHUNK_BYTES } from '../runtime.js';
import type { Cluster, RuntimeContext } from '../runtime.js';
import { forEachHost } from './host.js';
import type { Host } from './host.js';

/** How many other hosts try a host's addresses. All of them would take quadratic time. */
const PROBERS = 2;
const LAUNCH_TIMEOUT_MS = 60_000;

export class SshCluster implements Cluster {
  readonly chunkBytes = NETWORK_CHUNK_BYTES;
  readonly spares = 1;
  evaluators = 0;
  platform = '';
  /** Launches of one moment are placed together. */
  private waiting: { id: ProcessId; slot?: number }[] = [];
  private readonly reconnecting = new Map<Host, Promise<HostProblem | undefined>>();
  private closed = false;

  constructor(
    private readonly hosts: Host[],
    private readonly placement: Placement,
    private readonly context: RuntimeContext,
  ) {}

  /** A host that is down is left out, with a warning. One that is set up wrongly fails the run. */
  async connect(): Promise<void> {
    const { signal } = this.context;
    const stop = (): void => void this.close();
    signal.addEventListener('abort', stop);
    let fatal: HostProblem | undefined;
    const problems = await forEachHost(this.hosts, async (host) => {
      const problem = this.closed || signal.aborted ? undefined : await host.connect();
      if (problem && !problem.passing && !this.closed) {
        fatal = problem;
        stop();
      }
      return problem;
    });
    const unreached = await Promise.all(this.connected.map((host) => this.findAddress(host)));
    for (const problem of unreached) await this.hosts.find(({ name }) => name === problem?.host)?.close();
    signal.removeEventListener('abort', stop);

    const messages = [...problems, ...unreached].flatMap((problem) => problem?.message ?? []);
    const [first] = this.connected;
    if (signal.aborted || fatal || !first) {
      await this.close();
      throw signal.aborted ? cancelled() : (fatal ?? new CodedError('LAUNCH_FAILED', messages.join('\n')));
    }
    for (const message of messages) this.context.warn(`going on without ${message}`);
    this.evaluators = this.connected.reduce((slots, host) => slots + host.load.slots, 0);
    this.platform = first.agent!.ready.platform;
  }

  get hostSlots(): number {
    return this.evaluators;
  }

  launchTimeoutMs(): number {
    return LAUNCH_TIMEOUT_MS;
  }

  launch(id: ProcessId, slot?: number): void {
    if (this.waiting.push({ id, slot }) > 1) return;
    Promise.resolve()
      .then(() => this.placeWaiting())
      .catch((error: unknown) => this.context.onFatal(error));
  }

  kill(id: ProcessId, failed: boolean): void {
    const host = this.hosts.find(({ agent }) => agent?.evaluators.has(id));
    if (failed) host?.rest();
    host?.agent!.kill(id);
    if (host) return;
    this.waiting = this.waiting.filter((launch) => launch.id !== id);
    this.context.onExit(id, 'killed by the driver');
  }

  async close(): Promise<void> {
    this.closed = true;
    await Promise.all(this.hosts.map((host) => host.close()));
  }

  private get connected(): Host[] {
    return this.hosts.filter(({ agent }) => agent);
  }

  /** A host that is reconnecting has no tried address yet. */
  private get usable(): Host[] {
    return this.connected.filter((host) => !this.reconnecting.has(host));
  }

  private findAddress(host: Host): Promise<HostProblem | undefined> {
    return host.findAddress(othersOf(this.connected, host, PROBERS));
  }

  private async placeWaiting(): Promise<void> {
    if (this.closed) return;
    const desperate = this.usable.length === 0;
    const tries = this.hosts
      .filter((host) => !this.usable.includes(host) && (desperate || !host.resting))
      .map((host) => this.reconnect(host));
    const problems = desperate ? await Promise.all(tries) : [];
    const launches = this.waiting.splice(0);
    if (this.closed) return;
    if (this.usable.length === 0) {
      for (const { id } of launches)
        this.context.onExit(id, problems.find(Boolean)?.message ?? 'no host can be reached');
      return;
    }
    const loads = this.usable.map(({ load }) => load);
    for (const [{ id }, name] of placeLaunches(this.placement, launches, loads, this.context.occupancy)) {
      this.usable.find((host) => host.name === name)!.agent!.launch(id);
    }
  }

  private reconnect(host: Host): Promise<HostProblem | undefined> {
    const attempt = async (): Promise<HostProblem | undefined> => {
      const problem = (await host.connect()) ?? (await this.findAddress(host));
      if (problem) await host.close();
      this.reconnecting.delete(host);
      return problem;
    };
    if (!this.reconnecting.has(host)) this.reconnecting.set(host, attempt());
    return this.reconnecting.get(host)!;
  }
}
