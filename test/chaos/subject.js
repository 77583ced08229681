import { spawn } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { readJsonLines } from '#store/lines.js';

export const HEARTBEAT_TIMEOUT_MS = 800;
const HANG_MS = 60_000;
const ORPHAN_MS = 5000;

const pathOf = (relative) => fileURLToPath(new URL(relative, import.meta.url));
const PLAN = '--run-id r --partitions 7 --set rounds=1500 --set dims=1024';
const SETTINGS = `--max-retries 1000 --checkpoint-interval-ms 50 --heartbeat-timeout-ms ${HEARTBEAT_TIMEOUT_MS}`;
const PACE = { at: 'update', act: 'pace', ms: 2 };

/** One run under test. Whenever its driver is killed, it is resumed in another shape. */
export class Subject {
  home = mkdtempSync(join(tmpdir(), 'chaos-'));
  diary = [];
  /** The log's rounds, with their metrics. */
  rounds = [];
  /** The pids of the present driver's evaluators by their ids, until it reports them lost. */
  evaluators = new Map();
  /** How many drivers it has had. */
  drivers = 0;
  report;
  #driver;
  #ending;
  #offset = 0;
  #pids = new Set();

  /** A `paced` run lasts long enough to be disturbed, and leaves the processor to others. */
  constructor(job, dice, paced) {
    this.env = {
      ...process.env,
      IMRU_HOME: this.home,
      TMPDIR: this.home,
      MISCHIEF: JSON.stringify(paced ? [PACE] : []),
    };
    this.dice = dice;
    this.#start(['run', pathOf(`../functional/jobs/${job}`), ...`${PLAN} ${SETTINGS}`.split(' ')]);
  }

  signalDriver(signal) {
    return this.#driver.kill(signal);
  }

  /** Says whether there was a process to take it. */
  signal(pid, signal) {
    return this.#pids.has(pid) && isAlive(pid) && send(pid, signal);
  }

  /** Follows the run until `condition` holds. It is a hang when neither that nor a new round comes for a minute. */
  async until(what, condition) {
    let [seen, since] = [this.rounds.length, performance.now()];
    for (await this.refresh(); !condition(); await this.refresh()) {
      if (this.rounds.length > seen) [seen, since] = [this.rounds.length, performance.now()];
      if (performance.now() - since > HANG_MS) throw new Error(`a hang, while waiting for ${what}`);
      await setTimeout(10);
    }
  }

  async refresh() {
    const ending = this.#ending;
    for await (const { value: event, end } of readJsonLines(join(this.home, 'runs/r/events.jsonl'), this.#offset)) {
      this.#offset = end;
      if (event.type === 'round') this.rounds.push([event.round, event.metrics]);
      if (event.type === 'failure' && event.kind === 'evaluator') this.evaluators.delete(event.evaluator);
      if (event.type !== 'evaluator') continue;
      this.evaluators.set(event.evaluator, event.pid);
      this.#pids.add(event.pid);
    }
    for (const pid of this.#pids) if (!isAlive(pid)) this.#pids.delete(pid);
    if (ending && !this.report) await this.#afterDriver(ending);
  }

  async awaitEvaluatorsGone() {
    for (const since = performance.now(); [...this.#pids].some(isAlive); await setTimeout(10)) {
      if (performance.now() - since > ORPHAN_MS) throw new Error('an evaluator outlived its driver by 5 s');
    }
  }

  killAll() {
    this.signalDriver('SIGKILL');
    for (const pid of this.#pids) this.signal(pid, 'SIGKILL');
  }

  discard() {
    rmSync(this.home, { recursive: true });
    return this;
  }

  async #afterDriver({ signal, stdout, stderr }) {
    const report = stdout.endsWith('\n') ? JSON.parse(stdout) : undefined;
    if (report?.status === 'succeeded') return void (this.report = report);
    // Three replacements killed in a row rightly end a run that has no evaluator to spare.
    if (signal !== 'SIGKILL' && report?.error.code !== 'LAUNCH_FAILED') throw new Error(`the run failed:\n${stderr}`);
    // A stopped process can notice nothing, not even that its driver is gone.
    for (const pid of this.#pids) this.signal(pid, 'SIGCONT');
    await this.awaitEvaluatorsGone();
    this.evaluators.clear();
    this.#start(['resume', 'r']);
  }

  #start(command) {
    const { dice, env } = this;
    const shape = {
      evaluators: dice.pick([1, 2, 3, 4]),
      spares: dice.pick([0, 1]),
      'fan-out': dice.pick([1, 2, 16]),
      'chunk-bytes': dice.pick([2048, 1 << 20]),
    };
    const flags = Object.entries(shape).map(([name, value]) => `--${name}=${value}`);
    this.diary.push(`${command[0]} ${flags.join(' ')}`);
    const args = [pathOf('../../packages/cli/bin/imru.js'), ...command, ...flags, '--json'];
    const output = { stdout: '', stderr: '' };
    this.#ending = undefined;
    this.drivers++;
    this.#driver = spawn(process.execPath, args, { env });
    for (const stream of ['stdout', 'stderr']) this.#driver[stream].on('data', (text) => (output[stream] += text));
    this.#driver.on('close', (_, signal) => (this.#ending = { signal, ...output }));
  }
}

function send(pid, signal) {
  try {
    return process.kill(pid, signal);
  } catch {
    return false;
  }
}

/** A zombie counts as gone: in a container, nobody may be there to reap it. */
function isAlive(pid) {
  try {
    return process.platform === 'linux' ? !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8')) : send(pid, 0);
  } catch {
    return false;
  }
}
