import { spawn } from 'node:child_process';
import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { createInterface } from 'node:readline';
import { AGENT_MARK } from '#protocol/agent.js';
import type { AgentReady } from '#protocol/agent.js';
import { AgentLink, parseAgentLine } from '../../deploy/agent-link.js';
import type { BaseBoot } from '../../deploy/network-options.js';
import type { Payload } from '../../deploy/payload.js';
import { HostProblem } from '../../deploy/problems.js';
import { shellQuote } from '#store/shell-quote.js';
import { plainConfigPath } from './config-file.js';
import { diagnose, unreachable } from './diagnosis.js';

export interface ConnectionSettings {
  sshConfig?: string;
  remoteNode?: string;
  boot: BaseBoot;
  payload: Payload;
}

const CONNECT_TIMEOUT_S = 7;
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
  readonly link: AgentLink;
  private readonly child: ChildProcessWithoutNullStreams;
  private readonly tunnel = `/tmp/imru-${randomBytes(8).toString('hex')}.sock`;
  private readonly said: string[] = [];

  constructor(
    host: string,
    private readonly settings: ConnectionSettings,
  ) {
    const { sshConfig, remoteNode = 'node', boot } = settings;
    const options = [
      'BatchMode=yes',
      `ConnectTimeout=${CONNECT_TIMEOUT_S}`,
      'RemoteCommand=none',
      // It uses a shared connection that is there, but carries nobody else's sessions, which would end with the run.
      'ControlMaster=no',
      'ExitOnForwardFailure=no',
    ];
    const args = [
      ...(sshConfig === undefined ? [] : ['-F', plainConfigPath(sshConfig)]),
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
    this.link = new AgentLink(host, this.child.stdin, { ...boot, tunnel: this.tunnel }, settings.payload);
    this.ready = this.link.ready.catch((cause: HostProblem | string) =>
      Promise.reject(typeof cause === 'string' ? unreachable(host, cause) : cause),
    );
    createInterface({ input: this.child.stdout }).on('line', (line) => this.onLine(line));
    createInterface({ input: this.child.stderr }).on('line', (line) => this.remember(line));
    this.closed = new Promise((resolve) => {
      this.child.on('error', (error) => {
        this.link.fail(
          new HostProblem(host, 'login', `ssh cannot be run (${error.message})`, "install OpenSSH's client"),
        );
      });
      // A control master that ssh has left in the background may hold the pipes open.
      this.child.on('exit', () => setTimeout(() => this.child.stdio.forEach((pipe) => pipe?.destroy()), 500).unref());
      this.child.on('close', (code) => {
        this.link.fail(diagnose(host, code, this.said));
        resolve('the SSH connection closed');
      });
    });
  }

  /** The agent ends its evaluators, and itself, when its input does. */
  async close(graceMs = QUIT_MS): Promise<void> {
    this.child.stdin.end();
    const timer = setTimeout(() => this.child.kill('SIGKILL'), this.link.nodeVersion ? graceMs : 0);
    await this.closed;
    clearTimeout(timer);
  }

  private onLine(line: string): void {
    const message = parseAgentLine(line);
    if (message) this.link.receive(message);
    else this.remember(line);
  }

  private remember(line: string): void {
    // Node quotes the line of a script that fails, and the agent's script holds the keys.
    const { keys } = this.settings.boot.network;
    if (!line.trim() || (keys && line.includes(keys.secretKey))) return;
    if (this.said.push(line.trim().slice(0, 300)) > KEPT_LINES) this.said.shift();
  }
}
