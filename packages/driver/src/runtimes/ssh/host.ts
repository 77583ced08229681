import { fibonacciBackoffMs } from '../../backoff.js';
import { HostProblem, unreachableFrom } from '../../deploy/problems.js';
import { RemoteAgent } from '../../deploy/remote-agent.js';
import type { HostLoad } from '../placement.js';
import type { RuntimeContext } from '../runtime.js';
import { Connection } from './connection.js';
import type { ConnectionSettings } from './connection.js';
import type { SshHost } from './hosts.js';

const REST_UNIT_MS = 30_000;
const REST_CAP_MS = 600_000;

/** One host over the course of a run: its connection, if it has one, and its record of failures. */
export class Host {
  readonly name: string;
  agent?: RemoteAgent;
  connection?: Connection;
  private opening?: Promise<Connection>;
  private failures = 0;
  private restsUntil = 0;

  constructor(
    readonly spec: SshHost,
    private readonly settings: ConnectionSettings,
    private readonly context: RuntimeContext,
  ) {
    this.name = spec.host;
  }

  get resting(): boolean {
    return performance.now() < this.restsUntil;
  }

  /** For a connected host. */
  get load(): HostLoad {
    const { ready, evaluators } = this.agent!;
    return { name: this.name, slots: this.spec.slots ?? ready.cores, used: evaluators.size, resting: this.resting };
  }

  /** Failures during a rest are echoes of the one that began it. */
  rest(): void {
    if (!this.resting)
      this.restsUntil = performance.now() + fibonacciBackoffMs(++this.failures, REST_UNIT_MS, REST_CAP_MS);
  }

  /** Resolves with what went wrong, if anything did. */
  async connect(): Promise<HostProblem | undefined> {
    this.opening = Connection.open(this.name, this.settings);
    const connection = (this.connection = await this.opening);
    try {
      const ready = await connection.ready;
      const { address } = this.spec;
      const beacon = address === undefined ? ready.beacon : { ...ready.beacon, hosts: [address] };
      const { network } = this.settings.boot;
      const agent = new RemoteAgent(
        this.name,
        { ...ready, beacon },
        this.context,
        network,
        (message) => connection.link.send(message),
        () => {
          this.agent = undefined;
          this.rest();
          void connection.close(0);
        },
      );
      connection.link.onMessage = (message) => agent.receive(message);
      void connection.closed.then((reason) => agent.lose(reason));
      this.agent = agent;
      return undefined;
    } catch (error) {
      this.rest();
      await connection.close();
      if (error instanceof HostProblem) return error;
      throw error;
    }
  }

  /** Settles on the first of its addresses that one of `others` can reach. */
  async findAddress(others: Host[]): Promise<HostProblem | undefined> {
    const { agent } = this;
    if (!agent || others.length === 0) return undefined;
    for (const other of others) {
      const address = await other.agent?.probe(agent.ready.beacon);
      if (address === undefined) continue;
      agent.address = address;
      return undefined;
    }
    return this.unreachableFrom(others, agent);
  }

  unreachableFrom(others: Host[], { ready }: RemoteAgent): HostProblem {
    const names = others.map(({ name }) => name);
    return unreachableFrom(names, this.name, ready.beacon, ', or with address= in the host file');
  }

  async close(): Promise<void> {
    const connection = await this.opening?.catch(() => undefined);
    await connection?.close();
  }
}

/** sshd's default MaxStartups begins to drop logins at ten, and a jump host sees all of ours. */
const LOGINS_AT_ONCE = 8;

/** Calls `work` for each host, a few at a time. */
export async function forEachHost<T>(hosts: Host[], work: (host: Host, index: number) => Promise<T>): Promise<T[]> {
  const results: T[] = [];
  const queue = hosts.entries();
  const drain = async (): Promise<void> => {
    for (const [i, host] of queue) results[i] = await work(host, i);
  };
  await Promise.all(Array.from({ length: LOGINS_AT_ONCE }, drain));
  return results;
}
