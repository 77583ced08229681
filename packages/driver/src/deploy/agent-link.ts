import { Readable } from 'node:stream';
import type { Writable } from 'node:stream';
import { AGENT_MARK, OLDEST_NODE } from '#protocol/agent.js';
import type { AgentReady, FromAgent, ToAgent } from '#protocol/agent.js';
import type { BaseBoot } from './network-options.js';
import type { Payload } from './payload.js';
import { oldNode, problemOfExit } from './problems.js';
import type { HostProblem } from './problems.js';

/** For each stage from the start to a ready agent. An upload is one stage. */
const STAGE_TIMEOUT_MS = 60_000;
const LONGEST_TIMER_MS = 0x7fff_ffff;
const PIECE_LENGTH = 64 * 1024;

/** The driver's end of a stream to a host's Node. It sends the agent, and the files that the agent needs. */
export class AgentLink {
  /** Rejects with a `HostProblem`, or else with the reason. */
  readonly ready: Promise<AgentReady>;
  nodeVersion?: string;
  /** Gets the messages that follow `ready`. */
  onMessage?: (message: FromAgent) => void;
  private readonly stall: NodeJS.Timeout;
  private settle!: { resolve: (ready: AgentReady) => void; reject: (cause: HostProblem | string) => void };

  constructor(
    private readonly host: string,
    private readonly output: Writable,
    private readonly boot: BaseBoot,
    private readonly payload: Payload,
    /** Added to the time that a stage may take. */
    patienceMs = 0,
  ) {
    const limitMs = Math.min(STAGE_TIMEOUT_MS + patienceMs, LONGEST_TIMER_MS);
    this.stall = setTimeout(() => this.fail('it stopped answering'), limitMs);
    this.ready = new Promise((resolve, reject) => (this.settle = { resolve, reject }));
  }

  send(message: ToAgent): void {
    this.output.write(`${JSON.stringify(message)}\n`);
  }

  receive(message: FromAgent): void {
    if (this.onMessage) return this.onMessage(message);
    this.stall.refresh();
    if (message.type === 'node') this.sendAgent(message);
    else if (message.type === 'need') this.sendFile(message.hash);
    else if (message.type === 'ending') {
      this.fail(problemOfExit(this.host, message.code, message.reason) ?? message.reason);
    } else if (message.type === 'ready') {
      clearTimeout(this.stall);
      this.settle.resolve(message);
    }
  }

  /** It has no effect once the agent is ready. */
  fail(cause: HostProblem | string): void {
    clearTimeout(this.stall);
    this.settle.reject(cause);
  }

  private sendAgent({ version, os, arch }: FromAgent & { type: 'node' }): void {
    this.nodeVersion = version;
    const [major = 0, minor = 0] = version.split('.').map(Number);
    if ((major - OLDEST_NODE[0] || minor - OLDEST_NODE[1]) < 0) return this.fail(oldNode(this.host, version));
    const { payload, boot } = this;
    const script = payload.agentScript({
      ...boot,
      worker: payload.worker,
      addons: payload.addons(os, arch),
      koffi: payload.koffi(os, arch),
    });
    this.output.write(`${JSON.stringify(script)}\n`);
  }

  /** Piece by piece, as the stream takes them: hundreds of hosts may ask at once, and must not cost a copy each. */
  private sendFile(hash: string): void {
    const data = this.payload.file(hash) ?? '';
    const pieces = function* (): Generator<string> {
      yield '{"type":"file","data":"';
      for (let at = 0; at < data.length; at += PIECE_LENGTH) yield data.slice(at, at + PIECE_LENGTH);
      yield '"}\n';
    };
    Readable.from(pieces()).pipe(this.output, { end: false });
  }
}

/** Undefined for a line that is not an agent's, such as one that a login shell has printed. */
export function parseAgentLine(line: string): FromAgent | undefined {
  try {
    return line.startsWith(AGENT_MARK) ? (JSON.parse(line.slice(AGENT_MARK.length)) as FromAgent) : undefined;
  } catch {
    return undefined;
  }
}
