import type { RemoteAgent } from '../remote-agent.js';
import { unreachableFrom } from '../problems.js';

/** How long a host that is alone waits for another that is on its way. */
const COMPANY_MS = 5000;

export interface Company {
  /** The agents that are ready, earliest first. */
  agents(): RemoteAgent[];
  /** Whether any launch has yet to call in. */
  expectsMore(): boolean;
  /** Its evaluator has told its peers an address that they cannot reach. */
  replace(agent: RemoteAgent): void;
  warn(message: string): void;
}

/**
 * Finds the address at which the other hosts reach each host, by having one of them try. The driver cannot stand in: it
 * reaches every address of its own machine, and may be on networks that the hosts are not.
 */
export class Addresses {
  private readonly found = new Map<string, Promise<string | undefined>>();
  /** The host whose evaluators started on a guess, as there was no other to ask. */
  private guessed?: { host: string; address: string };
  private recheck?: Promise<void>;
  private waiting?: { host: string; timer: NodeJS.Timeout; end: () => void };

  constructor(private readonly company: Company) {}

  /** Sets the address of an agent that has just come. The one that it has is the guess. */
  async settle(agent: RemoteAgent): Promise<void> {
    const { name } = agent;
    if (this.waiting?.host !== name || !this.company.expectsMore()) this.stopWaiting();
    if (this.guessed && this.guessed.host !== name) this.recheck = this.checkGuess(this.guessed, agent);
    if (!this.found.has(name)) this.found.set(name, this.find(agent));
    agent.address = (await this.found.get(name)) ?? agent.address;
    await this.recheck;
  }

  stopWaiting(): void {
    clearTimeout(this.waiting?.timer);
    this.waiting?.end();
    this.waiting = undefined;
  }

  private async find(agent: RemoteAgent): Promise<string | undefined> {
    const { name: host, address } = agent;
    // The latest to come is the likeliest to be alive, and no one agent is asked about all.
    const latestOther = () => this.company.agents().findLast(({ name }) => name !== host);
    if (!latestOther() && this.company.expectsMore()) {
      await new Promise<void>((end) => {
        this.waiting = { host, end, timer: setTimeout(() => this.stopWaiting(), COMPANY_MS) };
      });
    }
    const other = latestOther();
    if (other) return this.ask(other, agent, agent.ready.beacon.hosts);
    this.guessed = { host, address };
    return address;
  }

  private async checkGuess({ host, address }: { host: string; address: string }, other: RemoteAgent): Promise<void> {
    this.guessed = undefined;
    const agents = this.company.agents().filter(({ name }) => name === host);
    const [agent] = agents;
    if (!agent) return void this.found.delete(host);
    const asked = this.ask(other, agent, [...new Set([address, ...agent.ready.beacon.hosts])]);
    this.found.set(host, asked);
    if (((await asked) ?? address) !== address) for (const each of agents) this.company.replace(each);
  }

  private async ask(other: RemoteAgent, agent: RemoteAgent, hosts: string[]): Promise<string | undefined> {
    const address = await other.probe({ ...agent.ready.beacon, hosts });
    if (address !== undefined) return address;
    // A probe that was cut short says nothing of the host, so its next agent asks again.
    if (other.lost || agent.lost) this.found.delete(agent.name);
    else this.company.warn(unreachableFrom([other.name], agent.name, agent.ready.beacon).message);
    return undefined;
  }
}
