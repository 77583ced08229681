// Slurm's own commands, as imru runs them.
import { spawn } from 'node:child_process';
import type { ChildProcess, StdioOptions } from 'node:child_process';
import { once } from 'node:events';
import type { Writable } from 'node:stream';

export interface Finished {
  code: number | null;
  stdout: string;
  /** On one line. */
  stderr: string;
}

export interface Command {
  child: ChildProcess;
  finished: Promise<Finished>;
}

interface Settings {
  input?: string;
  timeout?: number;
  /** A pipe that the command keeps open while it runs. */
  hold?: Writable;
}

const COMMAND_TIMEOUT_MS = 60_000;
const KEPT_STDERR = 1000;

/** In a session of its own, a command gets no Ctrl-C but through the driver. */
export function startCommand(command: string, args: string[], { input, timeout, hold }: Settings): Command {
  const stdio: StdioOptions = ['pipe', 'pipe', 'pipe', hold ?? 'ignore'];
  const child = spawn(command, args, { detached: true, timeout, killSignal: 'SIGKILL', stdio });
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
  return { child, finished };
}

export function runCommand(command: string, args: string[], settings?: Settings): Promise<Finished> {
  return startCommand(command, args, { ...settings, timeout: COMMAND_TIMEOUT_MS }).finished;
}

export interface QueuedJob {
  state: string;
  exitCode: number;
  node: string;
  reason: string;
}

/** The jobs of one name, by id, in one request. Undefined if the controller did not answer. */
export async function listJobs(name: string): Promise<Map<string, QueuedJob> | undefined> {
  const format = '--Format=JobID:|,State:|,exit_code:|,BatchHost:|,Reason:';
  const { code, stdout } = await runCommand('squeue', ['--noheader', '--me', '--states=all', `--name=${name}`, format]);
  if (code !== 0) return undefined;
  const rows = stdout.split('\n').map((line) => line.split('|').map((field) => field.trim()));
  return new Map(
    rows.map(([id = '', state = '', exit = '', node = '', reason = '']) => {
      // Some versions print the wait status, and later ones CODE:SIGNAL.
      const exitCode = exit.includes(':') ? parseInt(exit, 10) : Number(exit) >> 8;
      return [id, { state, exitCode, node, reason }];
    }),
  );
}

/**
 * A small shell that cancels all jobs of one name on `cancelAll`, or when this process dies, however it does: either
 * ends the pipe that it waits on. An `sbatch` that holds the leash makes it wait for that job too.
 */
export function startJanitor(name: string): { leash: Writable; cancelAll(): Promise<void> } {
  const janitor = spawn('sh', ['-c', 'read line; exec scancel --quiet --user="$(id -u)" --name="$0"', name], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  const ended = once(janitor, 'close').catch(() => {});
  const leash = janitor.stdin.on('error', () => {});
  return {
    leash,
    async cancelAll() {
      leash.end();
      await ended;
    },
  };
}
