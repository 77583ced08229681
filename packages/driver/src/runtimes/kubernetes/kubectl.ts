// Outside a cluster, the user's own kubectl logs in, so every kind of credential and plugin works.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Writable } from 'node:stream';
import { promisify } from 'node:util';
import { HostProblem } from '../../deploy/problems.js';

const ENDED_MARK = 'kubectl has ended';

/** Keeps a proxy running, on a socket in the folder $0, until standard input ends, as it does when the driver dies. */
const SUPERVISOR = `
  trap '' PIPE
  while kubectl proxy --context="$1" --unix-socket="$0/api" --append-server-path; echo ${ENDED_MARK}; sleep 1
  do rm -f "$0/api"; done &
  read line; rm -rf "$0"; kill 0`;

function unusable(problem: string, fix: string): HostProblem {
  return new HostProblem('kubernetes', 'login', problem, fix);
}

/** Without the severity, time and source line that start a line of kubectl's log. */
function lastLine(text: string): string {
  return text
    .trim()
    .split('\n')
    .at(-1)!
    .replace(/^([A-Z]\d{4} [^\]]*\]|error:) /, '');
}

export async function currentContext(): Promise<{ name: string; namespace: string }> {
  try {
    const { stdout } = await promisify(execFile)('kubectl', ['config', 'view', '--minify', '--output=json']);
    const { contexts } = JSON.parse(stdout) as { contexts: [{ name: string; context: { namespace?: string } }] };
    return { name: contexts[0].name, namespace: contexts[0].context.namespace || 'default' };
  } catch (error) {
    const { code, stderr, message } = error as NodeJS.ErrnoException & { stderr?: string };
    if (code === 'ENOENT') {
      const fix = "put kubectl on the PATH, or run imru in a pod that mounts its service account's token";
      throw unusable('kubectl was not found', fix);
    }
    const fix = 'choose one with `kubectl config use-context`, or set KUBECONFIG';
    throw unusable(`kubectl has no context to use (${lastLine(stderr || message)})`, fix);
  }
}

export interface Proxy {
  socketPath: string;
  leash: Writable;
  complaint: () => string;
  close: () => Promise<void>;
}

/** One process serves all requests. Its socket lies in a folder of mode 0700, since it acts as the user. */
export async function startProxy(context: string): Promise<Proxy> {
  const folder = mkdtempSync(join(tmpdir(), 'imru-kubectl-'));
  const shell = spawn('sh', ['-c', SUPERVISOR, folder, context], { detached: true });
  const ended = once(shell, 'exit').catch(() => {});
  const leash = shell.stdin.on('error', () => {});
  let stderr = '';
  shell.stderr.setEncoding('utf8').on('data', (text: string) => (stderr = (stderr + text).slice(-2000)));
  const close = async (): Promise<void> => {
    leash.end();
    await ended;
    if (shell.signalCode !== 'SIGKILL') return;
    // The shell was killed before it could clear up. Its output is open for as long as its process group has members.
    if (!shell.stdout.closed) process.kill(-shell.pid!, 'SIGKILL');
    rmSync(folder, { recursive: true, force: true });
  };
  const firstWords = await Promise.race([once(shell.stdout, 'data'), ended.then(() => ENDED_MARK)]);
  if (String(firstWords).includes(ENDED_MARK)) {
    await close();
    throw unusable(`\`kubectl proxy\` failed (${lastLine(stderr)})`, 'see that `kubectl get pods` works');
  }
  return { socketPath: join(folder, 'api'), leash, complaint: () => lastLine(stderr), close };
}
