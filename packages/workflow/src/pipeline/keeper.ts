// The process between the manager and a command. It leads the command's session, and ends all of it when the command
// exits or the channel to the manager closes: so a command dies even with a manager that had no time to kill it.
import { spawn } from 'node:child_process';
import { setTimeout } from 'node:timers/promises';
import { holderOf, sightOf } from '#store/holder.js';
import { KEEPER_LIMIT_MS, familyOf, signalAll } from './processes.js';

export interface Order {
  command: string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
}

/** `problem` is absent when the command has succeeded. */
export interface Outcome {
  problem?: string;
}

const GRACE_MS = 2000;
const POLL_MS = 25;

const others = (): number[] => familyOf(process.pid).filter((pid) => pid !== process.pid);

let ending: Promise<never> | undefined;

async function endAll(): Promise<never> {
  // One in a session of its own is known by its parent alone, which may be the first to die.
  const first = others().map(holderOf);
  const left = (): number[] => [
    ...new Set([...first.filter((it) => sightOf(it) !== 'dead').map(({ pid }) => pid), ...others()]),
  ];
  const startedAt = performance.now();
  signalAll(left(), 'SIGTERM');
  for (let pids; (pids = left()).length > 0 && performance.now() - startedAt < KEEPER_LIMIT_MS;) {
    if (performance.now() - startedAt > GRACE_MS) signalAll(pids, 'SIGKILL');
    await setTimeout(POLL_MS);
  }
  signalAll(left(), 'SIGKILL');
  process.exit();
}

function end(): void {
  ending ??= endAll();
}

function start({ command: [program, ...args], cwd, env }: Order): void {
  // The channel may have closed while this module was loading, with the order already in it.
  if (!process.connected) return;
  const finish = (problem?: string): void => {
    if (process.connected) process.send!({ problem } satisfies Outcome, end);
  };
  const child = spawn(program!, args, { cwd, env, stdio: ['ignore', 1, 2] });
  child.on('error', ({ code, message }: NodeJS.ErrnoException) => {
    const fix = /\s/.test(program!) ? '; no shell reads a command, so list each word by itself' : '';
    finish(code === 'ENOENT' ? `there is no program "${program}"${fix}` : `cannot start "${program}" (${message})`);
  });
  child.on('exit', (code, signal) => {
    if (code === 0) finish();
    else finish(signal ? `${program} was killed by ${signal}` : `${program} exited with code ${code}`);
  });
}

process.once('message', start).on('disconnect', end);
// A script's `kill 0` reaches this process too.
for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, () => {});
