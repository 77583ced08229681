import { fork } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { CodedError } from '#api/errors.js';
import { cancelled } from '#engine/failure.js';
import { holderOf, thisProcess } from '#store/holder.js';
import type { Holder } from '#store/holder.js';
import { statOf } from '#store/process-table.js';
import type { Order, Outcome } from './keeper.js';
import { KEEPER_LIMIT_MS, familyOf, signalAll } from './processes.js';

const POLL_MS = 25;
const DEATH_LIMIT_MS = 10_000;

export interface CommandHooks {
  log: string;
  signal: AbortSignal;
  /** Called before the command starts, so that no command ever runs unknown to the journal. */
  onKeeper: (keeper: Holder) => void;
}

/** Nothing that the command started is left when it settles. */
export async function runCommand(order: Order, { log, signal, onKeeper }: CommandHooks): Promise<void> {
  const output = openSync(log, 'a');
  const keeper = fork(new URL('keeper.js', import.meta.url), {
    detached: true,
    execArgv: [],
    env: { ...process.env, NODE_OPTIONS: undefined, NODE_EXTRA_CA_CERTS: undefined },
    stdio: ['ignore', output, output, 'ipc'],
  });
  closeSync(output);
  let outcome: Outcome | undefined;
  keeper.on('message', (message: Outcome) => (outcome ??= message));
  const stop = (): void => {
    if (keeper.connected) keeper.disconnect();
  };
  const exited = new Promise((resolve) => keeper.on('exit', resolve));
  // Its last message may still be unread when it exits.
  const drained = new Promise((resolve) => keeper.on('disconnect', resolve));
  const failed = new Promise((resolve) => keeper.on('error', resolve));
  if (keeper.pid === undefined)
    throw new CodedError('LAUNCH_FAILED', `cannot start a process (${String(await failed)})`);

  onKeeper(holderOf(keeper.pid));
  signal.addEventListener('abort', stop);
  if (signal.aborted) signalAll([keeper.pid], 'SIGKILL');
  else keeper.send(order);
  await Promise.all([exited, drained]);
  signal.removeEventListener('abort', stop);
  await waitForEnd(keeper.pid, 0);
  if (!outcome && signal.aborted) throw cancelled();
  const problem = outcome ? outcome.problem : `the process that watched ${order.command[0]} was killed`;
  if (problem) throw new CodedError('TASK_FAILED', problem);
}

/** Makes sure that the command of a manager that died is gone. */
export async function endOrphan({ pid, host, boot, pidNamespace, birth }: Holder): Promise<void> {
  const self = thisProcess();
  if (host !== self.host || boot !== self.boot || pidNamespace !== self.pidNamespace) return;
  const stat = statOf(pid);
  // A session's number is not given out again while it has a member.
  if (stat && stat.birth !== birth) return;
  // A live keeper is at that work already. Without one, nothing proves that the session is still the command's.
  await waitForEnd(pid, stat ? KEEPER_LIMIT_MS : Infinity);
}

async function waitForEnd(leader: number, killAfterMs: number): Promise<void> {
  for (let waitedMs = 0, family; (family = familyOf(leader)).length > 0; waitedMs += POLL_MS) {
    if (waitedMs >= DEATH_LIMIT_MS) {
      const problem = `a command that was cut off still runs (pid ${family.join(', ')})`;
      throw new CodedError('RUN_LOCKED', `${problem}; end it, then run the pipeline again`);
    }
    if (waitedMs >= killAfterMs) signalAll(family, 'SIGKILL');
    await setTimeout(POLL_MS);
  }
}
