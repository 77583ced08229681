import { spawn } from 'node:child_process';
import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { createInterface } from 'node:readline';
import { AGENT_MARK } from '#protocol/agent.js';
import type { AgentReady } from '#protocol/agent.js';
import { shellQuote } from '#text';
import { AgentLink, parseAgentLine } from '../../deploy/agent-link.js';
import type { BaseBoot } from '../../deploy/network-options.js';
import type { Payload } from '../../deploy/payload.js';
import { HostProblem } from '../../deploy/problems.js';
import { diagnose, unreachable } from './diagnosis.js';
import { prepareLogin } from './login.js';
import type { Login } from './login.js';

export interface ConnectionSettings {
  sshConfig?: string;
  remoteNode?: string;
  boot: BaseBoot;
  payload: Payload;
}

const QUIT_MS = 2000;
const KEPT_LINES = 20;
/** What `ssh -v` adds. */
const CHATTER = /^(debug\d: |OpenSSH_|Authenticated to |Transferred: |Bytes per second: )/;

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
  private readonly released: Promise<unknown>;
  private readonly said: string[] = [];

  static async open(host: string, settings: ConnectionSettings): Promise<Connection> {
    const tunnel = `/tmp/imru-${randomBytes(8).toString('hex')}.sock`;
    const login = await prepareLogin(host, settings.sshConfig, `${tunnel}:127.0.0.1:${settings.boot.driver.port}`);
    return new Connection(host, settings, login, tunnel);
  }

  private constructor(
    host: string,
    private readonly settings: ConnectionSettings,
    login: Login,
    tunnel: string,
  ) {
    const { remoteNode = 'node', boot, payload } = settings;
    const script = `${shellQuote(remoteNode)} -e '${LOADER}'; s=$?; command -p rm -f ${tunnel}; exit $s`;
    const args = [...login.args, '--', host, `sh -c ${shellQuote(script)}`];
    // BatchMode does not reach a jump host's ssh. With no terminal and no askpass, that one cannot prompt either.
    this.child = spawn('ssh', args, { detached: true, env: { ...process.env, SSH_ASKPASS_REQUIRE: 'never' } });
    this.child.stdin.on('error', () => {});
    this.link = new AgentLink(host, this.child.stdin, { ...boot, tunnel }, payload, login.patienceMs);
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
    this.released = this.closed.then(() => login.release());
  }

  /** The agent ends its evaluators, and itself, when its input does. */
  async close(graceMs = QUIT_MS): Promise<void> {
    this.child.stdin.end();
    const timer = setTimeout(() => this.child.kill('SIGKILL'), this.link.nodeVersion ? graceMs : 0);
    await this.closed;
    clearTimeout(timer);
    await this.released;
  }

  private onLine(line: string): void {
    const message = parseAgentLine(line);
    if (message) this.link.receive(message);
    else this.remember(line);
  }

  private remember(line: string): void {
    // Node quotes the line of a script that fails, and the agent's script holds the keys.
    const { keys } = this.settings.boot.network;
    if (!line.trim() || CHATTER.test(line) || (keys && line.includes(keys.secretKey))) return;
    if (this.said.push(line.trim().slice(0, 300)) > KEPT_LINES) this.said.shift();
  }
}
