import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { commandEnvironment, finish, startCommand } from './commands.js';
import type { Command } from './commands.js';

/** An id means something only on its cluster, which `sbatch` names when it is not the local one. */
export interface Job {
  id: string;
  cluster?: string;
}

export interface JobStatus {
  state: string;
  exitCode: number;
  node: string;
  reason: string;
}

/** It reads what each `sbatch` has printed, to learn the clusters, and cancels the jobs once its input ends. */
const JANITOR = `
clusters=
while IFS=';' read -r id cluster; do
  case "$clusters " in *" $cluster "*) ;; *) clusters="$clusters $cluster" ;; esac
done
cancel() { scancel --quiet --user="$(id -u)" --name="$0" "$@"; }
for cluster in $clusters; do cancel --clusters="$cluster"; done
cancel`;

/** The janitor hears first, since the driver may have died meanwhile. It also waits for any shell that holds its pipe. */
const SUBMIT = `job=$(sbatch "$@") || exit; trap '' PIPE; echo "$job" | grep '^[0-9]*;' >&3; echo "$job"`;

/** A fleet's batch jobs. They share a random name, by which a small shell cancels them when this process ends, however it does. */
export class Queue {
  private readonly name = `imru-${randomBytes(4).toString('hex')}`;
  private readonly janitor = spawn('sh', ['-c', JANITOR, this.name], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
    env: commandEnvironment(),
  });
  private readonly cancelled = once(this.janitor, 'close').catch(() => {});
  private readonly listings = new Map<string | undefined, Promise<Map<string, JobStatus> | undefined>>();

  constructor() {
    this.janitor.stdin.on('error', () => {});
  }

  /** `parseJob` reads its output. */
  submit(script: string, settings: string[]): Command {
    // imru resubmits by itself, as a new launch. The name comes last, since jobs are found and cancelled by it.
    const usual = ['--parsable', '--nodes=1', '--ntasks=1', '--no-requeue', '--output=/dev/null'];
    const args = [...usual, ...settings, `--job-name=${this.name}`];
    return startCommand('sh', ['-c', SUBMIT, 'sh', ...args], { input: script, pipe: this.janitor.stdin });
  }

  /** A cluster's jobs, by id. Undefined if its controller did not answer. Calls that overlap share one request. */
  list(cluster: string | undefined): Promise<Map<string, JobStatus> | undefined> {
    const listing = this.listings.get(cluster) ?? this.ask(cluster).finally(() => this.listings.delete(cluster));
    this.listings.set(cluster, listing);
    return listing;
  }

  async cancel({ id, cluster }: Job): Promise<void> {
    await finish(startCommand('scancel', ['--quiet', ...on(cluster), id]));
  }

  async cancelAll(): Promise<void> {
    this.janitor.stdin.end();
    await this.cancelled;
  }

  private async ask(cluster: string | undefined): Promise<Map<string, JobStatus> | undefined> {
    // Without --all, an ordinary user does not see their own jobs in a hidden partition.
    const filters = ['--all', '--me', '--states=all', `--name=${this.name}`, ...on(cluster)];
    const format = '--Format=JobID:|,State:|,exit_code:|,BatchHost:|,Reason:';
    const { code, stdout } = await finish(startCommand('squeue', ['--noheader', ...filters, format]));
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
}

/** `sbatch --parsable` prints `ID` or `ID;CLUSTER`, and a site's wrapper may print more. */
export function parseJob(stdout: string): Job | undefined {
  const [, id, cluster] = [...stdout.matchAll(/^(\d+)(?:;(\S+))?\s*$/gm)].at(-1) ?? [];
  return id === undefined ? undefined : { id, cluster };
}

function on(cluster: string | undefined): string[] {
  return cluster === undefined ? [] : [`--clusters=${cluster}`];
}
