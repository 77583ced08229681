// Slurm's own commands, as imru runs them.
import { spawn } from 'node:child_process';
import type { ChildProcess, StdioOptions } from 'node:child_process';
import type { Writable } from 'node:stream';
import { SECRETS } from './secrets.js';

export interface Finished {
  code: number | null;
  stdout: string;
  /** On one line. */
  stderr: string;
}

export interface Command {
  child: ChildProcess;
  finished: Promise<Finished>;
  /** Ends it, and what it has started. */
  kill(this: void): void;
}

interface Settings {
  input?: string;
  /** The command's descriptor 3. */
  pipe?: Writable;
}

const COMMAND_TIMEOUT_MS = 60_000;
const KEPT_STDERR = 1000;

/**
 * Slurm's commands take these variables for options. A user's filters would hide imru's jobs from `squeue` and
 * `scancel`. A job's requests for GPUs would clash with those of its steps, which share each node's.
 */
const UNWANTED =
  /^(SQUEUE_|SCANCEL_|SBATCH_(WAIT|ARRAY_INX)$|SLURM_(GPUS(_PER_\w+)?|\w+_PER_GPU|GPU_BIND|TRES_(PER_TASK|BIND))$)/;

export function commandEnvironment(): NodeJS.ProcessEnv {
  return Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !UNWANTED.test(name) && !SECRETS.includes(name)),
  );
}

/** In a session of its own, a command gets no Ctrl-C but through the driver. */
export function startCommand(command: string, args: string[], { input, pipe }: Settings = {}): Command {
  const stdio: StdioOptions = ['pipe', 'pipe', 'pipe', pipe ?? 'ignore'];
  const child = spawn(command, args, { detached: true, stdio, env: commandEnvironment() });
  let [stdout, stderr] = ['', ''];
  child.stdin!.on('error', () => {}).end(input);
  child.stdout!.setEncoding('utf8').on('data', (text: string) => (stdout += text));
  child.stderr!.setEncoding('utf8').on('data', (text: string) => (stderr = (stderr + text).slice(-KEPT_STDERR)));
  const finished = new Promise<Finished>((resolve) => {
    child.on('error', (error) =>
      resolve({ code: null, stdout, stderr: `${command} cannot be run (${error.message})` }),
    );
    child.on('close', (code) => resolve({ code, stdout, stderr: stderr.trim().replace(/\s*\n\s*/g, '; ') }));
  });
  const kill = (): void => {
    if (child.pid === undefined || child.exitCode !== null || child.signalCode !== null) return;
    stderr += '\nit timed out';
    process.kill(-child.pid, 'SIGKILL');
  };
  return { child, finished, kill };
}

/** Waits for a command, and kills it if it takes too long. */
export function finish({ finished, kill }: Command, limitMs = COMMAND_TIMEOUT_MS): Promise<Finished> {
  const timer = setTimeout(kill, limitMs);
  return finished.finally(() => clearTimeout(timer));
}
