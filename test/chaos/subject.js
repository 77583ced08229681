import { spawn } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { readJsonLines } from '#store/lines.js';

export const HEARTBEAT_TIMEOUT_MS = 800;
const HANG_MS = 60_000;
const ORPHAN_MS = 5000;

const SETTINGS = { maxRetries: 1000, checkpointIntervalMs: 50, heartbeatTimeoutMs: HEARTBEAT_TIMEOUT_MS };
const PACE = { at: 'update', act: 'pace', ms: 2 };

/** One program under test. Whenever its driver is killed, it is resumed in another shape. */
export class Subject {
  home = mkdtempSync(join(tmpdir(), 'chaos-'));
  diary = [];
  /** The logs' rounds, with their metrics. */
  rounds = [];
  moves = 0;
  /** The pids of the present driver's evaluators by their ids, until it reports them lost. */
  evaluators = new Map();
  /** How many drivers it has had. */
  drivers = 0;
  report;
  #driver;
  #ending;
  #offsets = new Map();
  #pids = new Set();

  /** A `paced` run lasts long enough to be disturbed, and leaves the processor to others. */
  constructor(program, dice, paced) {
    this.env = {
      ...process.env,
      IMRU_HOME: this.home,
      TMPDIR: this.home,
      MISCHIEF: JSON.stringify(paced ? [PACE] : []),
      ...(paced && { LUMPY: this.home, TEAR_FOLDER: this.home }),
    };
    this.dice = dice;
    this.program = program;
    this.#start();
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
    for (const runId of this.program.runIds) {
      const log = join(this.home, 'runs', runId, 'events.jsonl');
      for await (const { value: event, end } of readJsonLines(log, this.#offsets.get(runId))) {
        this.#offsets.set(runId, end);
        this.#read(runId, event);
      }
    }
    for (const pid of this.#pids) if (!isAlive(pid)) this.#pids.delete(pid);
    if (this.program.shared)
      for (const pid of this.evaluators.keys()) if (!this.#pids.has(pid)) this.evaluators.delete(pid);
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
    this.#start();
  }

  #read(runId, event) {
    // No run reports the loss of an evaluator that is idle, so a fleet's go by their pids, until they are gone.
    const { shared } = this.program;
    if (event.type === 'round') this.rounds.push([runId, event.round, event.metrics]);
    if (event.type === 'moved') this.moves++;
    if (event.type === 'failure' && event.kind === 'evaluator' && !shared) this.evaluators.delete(event.evaluator);
    if (event.type !== 'evaluator') return;
    this.evaluators.set(shared ? event.pid : event.evaluator, event.pid);
    this.#pids.add(event.pid);
  }

  #start() {
    const { dice, env, program } = this;
    const shape = {
      evaluators: dice.pick(program.evaluators),
      spares: dice.pick([0, 1]),
      fanOut: dice.pick([1, 2, 16]),
      chunkBytes: dice.pick([2048, 1 << 20]),
      sharedMemory: program.tears || dice.below(4) > 0,
    };
    this.diary.push(`${this.drivers > 0 ? 'resume' : 'start'} ${JSON.stringify(shape)}`);
    const args = program.argsOf({ ...SETTINGS, ...shape }, this.drivers > 0);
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
