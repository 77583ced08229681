import { spawn } from 'node:child_process';
import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { createInterface } from 'node:readline';
import { AGENT_MARK, OLDEST_NODE } from '#protocol/agent.js';
import type { AgentReady, FromAgent, ToAgent } from '#protocol/agent.js';
import type { BaseBoot } from '../../deploy/network-options.js';
import type { Payload } from '../../deploy/payload.js';
import { HostProblem, oldNode, problemOfExit } from '../../deploy/problems.js';
import { shellQuote } from '#store/shell-quote.js';
import { openConfig } from './config-file.js';
import { diagnose, unreachable } from './diagnosis.js';

export interface ConnectionSettings {
  sshConfig?: string;
  remoteNode?: string;
  boot: BaseBoot;
  payload: Payload;
}

const CONNECT_TIMEOUT_S = 7;
/** For each stage from the login to a ready agent. An upload is one stage. */
const STAGE_TIMEOUT_MS = 60_000;
const QUIT_MS = 2000;
const KEPT_LINES = 20;

// It says which Node it is, then runs the first line of its input. It is in the oldest JavaScript, so that any Node can
// answer, and has no single quote, backslash or "!", so that any login shell passes it on.
const LOADER = [
  'var p=process,n=String.fromCharCode(10),t="";',
  `console.log(n+"${AGENT_MARK}"+JSON.stringify({type:"node",version:p.versions.node,os:p.platform,arch:p.arch}));`,
  'p.stdin.setEncoding("utf8");',
  'p.stdin.on("data",function f(d){t+=d;if(d.indexOf(n)>=0){p.stdin.removeListener("data",f);(0,eval)(JSON.parse(t))}})',
].join('');

/** One `ssh` process, which carries a host's agent and, if need be, its evaluators' links to the driver. */
export class Connection {
  /** Rejects with a `HostProblem`. */
  readonly ready: Promise<AgentReady>;
  /** Resolves with the reason, once `ssh` has exited. */
  readonly closed: Promise<string>;
  nodeVersion?: string;
  onMessage?: (message: FromAgent) => void;
  private readonly child: ChildProcessWithoutNullStreams;
  private readonly tunnel = `/tmp/imru-${randomBytes(8).toString('hex')}.sock`;
  private readonly said: string[] = [];
  private readonly stall = setTimeout(
    () => this.fail(unreachable(this.host, 'it stopped answering')),
    STAGE_TIMEOUT_MS,
  );
  private settle!: { resolve: (ready: AgentReady) => void; reject: (problem: HostProblem) => void };

  constructor(
    private readonly host: string,
    private readonly settings: ConnectionSettings,
  ) {
    this.ready = new Promise((resolve, reject) => (this.settle = { resolve, reject }));
    const { sshConfig, remoteNode = 'node', boot } = settings;
    const options = [
      'BatchMode=yes',
      `ConnectTimeout=${CONNECT_TIMEOUT_S}`,
      'RemoteCommand=none',
      // It uses a shared connection that is there, but carries nobody else's sessions, which would end with the run.
      'ControlMaster=no',
      'ExitOnForwardFailure=no',
    ];
    const config = sshConfig === undefined ? undefined : openConfig(sshConfig);
    const args = [
      ...(config ? ['-F', config.path] : []),
      ...options.flatMap((option) => ['-o', option]),
      '-T',
      '-R',
      `${this.tunnel}:127.0.0.1:${boot.driver.port}`,
      '--',
      host,
      `sh -c ${shellQuote(`${shellQuote(remoteNode)} -e '${LOADER}'; s=$?; command -p rm -f ${this.tunnel}; exit $s`)}`,
    ];
    // BatchMode does not reach a jump host's ssh. With no terminal and no askpass, that one cannot prompt either.
    this.child = spawn('ssh', args, { detached: true, env: { ...process.env, SSH_ASKPASS_REQUIRE: 'never' } });
    this.child.stdin.on('error', () => {});
    createInterface({ input: this.child.stdout }).on('line', (line) => this.onLine(line));
    createInterface({ input: this.child.stderr }).on('line', (line) => this.remember(line));
    this.closed = new Promise((resolve) => {
      this.child.on('error', (error) => {
        this.fail(new HostProblem(host, 'login', `ssh cannot be run (${error.message})`, "install OpenSSH's client"));
      });
      // A control master that ssh has left in the background may hold the pipes open.
      this.child.on('exit', () => setTimeout(() => this.child.stdio.forEach((pipe) => pipe?.destroy()), 500).unref());
      this.child.on('close', (code) => {
        config?.close();
        this.fail(diagnose(host, code, this.said));
        resolve('the SSH connection closed');
      });
    });
  }

  send(message: ToAgent): void {
    this.child.stdin.write(`${JSON.stringify(message)}\n`);
  }

  /** The agent ends its evaluators, and itself, when its input does. */
  async close(graceMs = QUIT_MS): Promise<void> {
    this.child.stdin.end();
    const timer = setTimeout(() => this.child.kill('SIGKILL'), this.nodeVersion ? graceMs : 0);
    await this.closed;
    clearTimeout(timer);
  }

  private onLine(line: string): void {
    const message = parse(line);
    if (!message) return this.remember(line);
    if (this.onMessage) return this.onMessage(message);
    this.stall.refresh();
    if (message.type === 'node') this.startAgent(message);
    else if (message.type === 'need') this.send({ type: 'file', data: this.settings.payload.file(message.hash) ?? '' });
    else if (message.type === 'ending') {
      this.fail(problemOfExit(this.host, message.code, message.reason) ?? unreachable(this.host, message.reason));
    } else if (message.type === 'ready') {
      clearTimeout(this.stall);
      this.settle.resolve(message);
    }
  }

  private startAgent({ version, os, arch }: FromAgent & { type: 'node' }): void {
    this.nodeVersion = version;
    const [major = 0, minor = 0] = version.split('.').map(Number);
    if ((major - OLDEST_NODE[0] || minor - OLDEST_NODE[1]) < 0) return this.fail(oldNode(this.host, version));
    const { payload, boot } = this.settings;
    const script = payload.agentScript({
      ...boot,
      tunnel: this.tunnel,
      worker: payload.worker,
      addons: payload.addons(os, arch),
    });
    this.child.stdin.write(`${JSON.stringify(script)}\n`);
  }

  private remember(line: string): void {
    // Node quotes the line of a script that fails, and the agent's script holds the keys.
    const { keys } = this.settings.boot.network;
    if (!line.trim() || (keys && line.includes(keys.secretKey))) return;
    if (this.said.push(line.trim().slice(0, 300)) > KEPT_LINES) this.said.shift();
  }

  private fail(problem: HostProblem): void {
    clearTimeout(this.stall);
    this.settle.reject(problem);
  }
}

function parse(line: string): FromAgent | undefined {
  try {
    return line.startsWith(AGENT_MARK) ? (JSON.parse(line.slice(AGENT_MARK.length)) as FromAgent) : undefined;
  } catch {
    return undefined;
  }
}
