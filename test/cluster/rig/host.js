import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

export const CHECKOUT = fileURLToPath(new URL('../../..', import.meta.url));
const BOOT = fileURLToPath(new URL('boot.sh', import.meta.url));
const NAMESPACES = ['--net', '--mount', '--uts', '--ipc', '--pid'];
const PATH = `${dirname(process.execPath)}:/usr/sbin:/usr/bin:/sbin:/bin`;

/** In front of a command, it runs that as the hosts' ordinary user. */
export const AS_USER = ['setpriv', '--reuid=user', '--regid=user', '--clear-groups', 'env', 'HOME=/home/user'];

/** Resolves to the first truthy answer. */
export async function until(what, ask, limitMs = 60_000) {
  for (const start = performance.now(); performance.now() - start < limitMs; await sleep(25)) {
    const answer = await ask();
    if (answer) return answer;
  }
  throw new Error(`gave up waiting for ${typeof what === 'function' ? what() : what}`);
}

/** Collects a child's output. `ended` resolves to `{ code, stdout, stderr }`. */
export function watch(child) {
  const output = { stdout: '', stderr: '' };
  child.stdout.setEncoding('utf8').on('data', (text) => (output.stdout += text));
  child.stderr.setEncoding('utf8').on('data', (text) => (output.stderr += text));
  child.stdin.on('error', () => {});
  return { child, output, ended: once(child, 'close').then(([code]) => ({ code, ...output })) };
}

export async function stdoutOf({ child, ended }) {
  const { code, stdout, stderr } = await ended;
  if (code !== 0) throw new Error(`${child.spawnargs.join(' ')} exited with ${code}: ${stderr}`);
  return stdout;
}

const onlyChildOf = (pid) => Number(readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8'));

/**
 * A machine made of namespaces: its own network, processes, name, homes and temporary folders. They have no names and
 * their files are in memory, so nothing of a host outlives the process that booted it, however that ends.
 */
export class Host {
  /** The environment of every command. */
  env = { PATH, HOME: '/root' };

  /** `visible` are folders of the real machine to keep in sight. */
  static async boot(name, visible = []) {
    const nodeHome = dirname(dirname(process.execPath));
    const kept = nodeHome === '/usr' ? visible : [nodeHome, ...visible];
    const args = [...NAMESPACES, '--fork', '--kill-child', '--mount-proc', 'bash', BOOT, name, ...kept];
    const holder = watch(spawn('unshare', args, { env: { PATH, CHECKOUT }, detached: true }));
    await Promise.race([once(holder.child.stdout, 'data'), stdoutOf(holder)]);
    return new Host(name, holder);
  }

  constructor(name, holder) {
    this.name = name;
    this.holder = holder;
    /** The host's first process, as the real machine numbers it. */
    this.pid = onlyChildOf(holder.child.pid);
  }

  /** Starts a program on this host. `signal` reaches it alone, and `signalGroup` all that a terminal's would. */
  start(command, { cwd = '/', env } = {}) {
    const args = ['--target', String(this.pid), ...NAMESPACES, 'setsid', 'env', '-C', cwd, ...command];
    const started = watch(spawn('nsenter', args, { env: { ...this.env, ...env }, detached: true }));
    const send = (sign, name) => {
      const pid = onlyChildOf(started.child.pid);
      if (!(pid > 0)) throw new Error(`${command[0]} is not running on ${this.name}`);
      process.kill(sign * pid, name);
      // nsenter stops when its child does.
      if (name === 'SIGCONT') started.child.kill(name);
    };
    return { ...started, signal: (name) => send(1, name), signalGroup: (name) => send(-1, name) };
  }

  /** Resolves to the program's output, and rejects unless it exits with 0. */
  run(command, { input, ...options } = {}) {
    const started = this.start(command, options);
    started.child.stdin.end(input);
    return stdoutOf(started);
  }

  sh(script, options) {
    return this.run(['bash', '-ec', script], options);
  }

  /** Starts a server, and waits until its log matches `ready`. */
  async serve(command, ready) {
    const server = this.start(command);
    await until(
      () => `${command[0]} on ${this.name}: ${server.output.stderr}`,
      () => {
        if (server.child.exitCode !== null) throw new Error(`${command[0]} stopped: ${server.output.stderr}`);
        return ready.test(server.output.stderr);
      },
    );
    return server;
  }

  /** Where the real machine finds a file of this host. */
  path(file) {
    return join(`/proc/${this.pid}/root`, file);
  }

  read(file) {
    return readFileSync(this.path(file), 'utf8');
  }

  write(file, content, mode = 0o644) {
    mkdirSync(this.path(dirname(file)), { recursive: true });
    writeFileSync(this.path(file), content, { mode });
  }

  /** The live processes but the first, as `{ pid, command }` with this host's own numbers. */
  processes() {
    const pids = readdirSync(this.path('/proc')).filter((name) => /^\d+$/.test(name) && name !== '1');
    return pids.flatMap((pid) => {
      try {
        const command = this.read(`/proc/${pid}/cmdline`).replaceAll('\0', ' ').trim();
        return command ? [{ pid: Number(pid), command }] : [];
      } catch {
        return [];
      }
    });
  }

  /** Ends every process of the host at once. */
  async halt() {
    this.holder.child.stdin.end();
    await this.holder.ended;
  }
}
