import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { CodedError, badOption } from '#api/errors.js';
import { replaceFile, replaceFileSync, syncFolder } from '#disk/replace-file.js';
import { decodeValue, encodeValue } from '#engine/codec.js';
import type { Plan } from '#engine/plan.js';
import { commandLine } from './command-line.js';
import { FORMAT, checkFormat, hasCode, ifPresent, readJson, storeFailed, writeTogether } from './files.js';
import { toJson } from './json.js';
import { RunLock } from './run-lock.js';
import { RUN_ID } from './run-names.js';
import type { Bundle, Outcome, RunRecord } from './run-record.js';
import { readSealed, writeSealed } from './sealed-file.js';
import type { Sealed } from './sealed-file.js';

type SealedName = 'plan.bin' | 'result.bin' | 'workflow.bin';

/** The files of one run. Every write but a request to cancel needs its lock. */
export class RunFolder {
  readonly path: string;
  readonly lock: RunLock;

  constructor(
    readonly home: string,
    readonly runId: string,
  ) {
    if (typeof runId !== 'string' || !RUN_ID.test(runId)) {
      const rule = 'use up to 100 letters, digits, "_", "-" and ".", and start with a letter or a digit';
      throw badOption(`${JSON.stringify(runId)} cannot be a run id; ${rule}`);
    }
    this.path = join(home, 'runs', runId);
    this.lock = new RunLock(this);
  }

  static list(home: string): RunFolder[] {
    const names = ifPresent(() => readdirSync(join(home, 'runs'))) ?? [];
    const folders = names.filter((name) => RUN_ID.test(name)).map((name) => new RunFolder(home, name));
    return folders.filter((folder) => folder.exists);
  }

  file(
    name:
      | 'run.json'
      | 'events.jsonl'
      | 'logs'
      | 'checkpoints'
      | 'lock'
      | 'cancel'
      | 'fingerprints.json'
      | 'trace.bin'
      | `workflow.${'json' | 'jsonl' | 'bin'}`,
  ): string {
    return join(this.path, name);
  }

  /** Makes the folder, and returns the release of its lock. */
  create(record: Omit<RunRecord, 'format' | 'runId'>, bundle: Bundle, plan: Plan): Promise<() => void> {
    return this.createWith(record, async () => {
      const { params, parts, objects, ...rest } = plan;
      // The objects follow the parts, as they may be too many for the header.
      const meta = { ...rest, ...(objects && { hasObjects: true }) };
      const blobs = [encodeValue(params, 'params'), ...parts, ...(objects ? [encodeValue(objects, 'objects')] : [])];
      await writeTogether(this.writeBundle(bundle), this.writeSealed('plan.bin', { meta, blobs }));
    });
  }

  /** `fill` writes the files. `run.json` comes last: without it there is no run yet. */
  async createWith(record: Omit<RunRecord, 'format' | 'runId'>, fill: () => Promise<void>): Promise<() => void> {
    let release: (() => void) | undefined;
    let ours = false;
    try {
      mkdirSync(dirname(this.path), { recursive: true });
      // It holds the job's parameters and data.
      mkdirSync(this.path, { recursive: true, mode: 0o700 });
      this.refuseExisting();
      await this.lock.awaitIdle();
      release = this.lock.take();
      this.refuseExisting();
      ours = true;
      // A removal that was cut short may have left another run's checkpoints.
      this.empty();
      this.makeSubfolders();
      await fill();
      this.write('run.json', JSON.stringify({ format: FORMAT, runId: this.runId, ...record }, null, 2));
      this.lock.noteRun();
      syncFolder(dirname(this.path));
      return release;
    } catch (error) {
      // No command lists half a run, so nobody else would free its space.
      if (ours && this.lock.held) this.remove();
      else release?.();
      throw storeFailed(this.path, error);
    }
  }

  get exists(): boolean {
    return existsSync(this.file('run.json'));
  }

  refuseExisting(): void {
    if (!this.exists) return;
    const fix = `choose another id, or use ${this.command('resume')} or ${this.command('rm')}`;
    throw new CodedError('RUN_EXISTS', `run ${this.runId} exists already; ${fix}`);
  }

  /** A command for this run, as a message shows it. */
  command(verb: string): string {
    return `\`${commandLine([verb, this.runId], this.home)}\``;
  }

  get hasDriver(): boolean {
    return this.lock.holder !== undefined;
  }

  assertExists(): void {
    if (this.exists) return;
    const fix = `\`${commandLine(['runs'], this.home)}\` lists them, and IMRU_HOME names another store`;
    throw new CodedError('RUN_NOT_FOUND', `there is no run ${this.runId} in ${dirname(this.path)}; ${fix}`);
  }

  readRecord(): RunRecord {
    this.assertExists();
    const record = readJson<RunRecord>(this.file('run.json'))!;
    checkFormat(record.format, this.file('run.json'));
    return record;
  }

  amend(changes: Partial<RunRecord>): void {
    try {
      this.write('run.json', JSON.stringify({ ...this.readRecord(), ...changes }, null, 2));
    } catch (error) {
      throw storeFailed(this.path, error);
    }
  }

  write(name: `${'run' | 'outcome' | 'fingerprints' | 'workflow'}.json`, text: string): void {
    replaceFileSync(join(this.path, name), text, { draft: this.lock.draft() });
  }

  async writeSealed(name: SealedName, sealed: Sealed<object>): Promise<void> {
    await writeSealed(join(this.path, name), sealed, this.lock.draft());
  }

  writeBundle({ code, sourceMap }: Bundle): Promise<void> {
    const write = async (name: string, text: string): Promise<void> =>
      replaceFile(join(this.path, name), text, { draft: this.lock.draft() });
    return writeTogether(write('bundle.js', code), write('bundle.js.map', sourceMap));
  }

  readBundle(): Bundle {
    const read = (name: string): string => readFileSync(join(this.path, name), 'utf8');
    return { code: read('bundle.js'), sourceMap: read('bundle.js.map') };
  }

  async readPlan(): Promise<Plan> {
    const { meta, blobs } = await readSealed<Pick<Plan, 'seed' | 'inMemory'> & { hasObjects?: true }>(
      join(this.path, 'plan.bin'),
    );
    const { hasObjects, ...rest } = meta;
    const objects = hasObjects && (decodeValue(blobs.pop()!) as Plan['objects']);
    return { ...rest, params: decodeValue(blobs[0]!), parts: blobs.slice(1), ...(objects && { objects }) };
  }

  /** The hash of each partition's data, by index, as first loaded. */
  readFingerprints(): Record<number, string> {
    return readJson(this.file('fingerprints.json')) ?? {};
  }

  writeFingerprints(fingerprints: Record<number, string>): void {
    this.write('fingerprints.json', JSON.stringify(fingerprints));
  }

  readOutcome(): Outcome | undefined {
    return readJson(join(this.path, 'outcome.json'));
  }

  writeOutcome(outcome: Outcome): void {
    this.write('outcome.json', toJson(outcome, 2));
  }

  /** Readies an ended run for another driver. */
  reopen(): void {
    this.lock.assertHeld();
    for (const name of ['outcome.json', 'cancel']) rmSync(join(this.path, name), { force: true });
    // Some ways of copying a run leave its empty folders out.
    this.makeSubfolders();
  }

  private makeSubfolders(): void {
    for (const name of ['logs', 'checkpoints'] as const) mkdirSync(this.file(name), { recursive: true });
  }

  async readResult(): Promise<unknown> {
    return decodeValue((await readSealed(join(this.path, 'result.bin'))).blobs[0]!);
  }

  writeResult(result: Uint8Array): Promise<void> {
    return this.writeSealed('result.bin', { meta: {}, blobs: [result] });
  }

  /** The driver looks for this file. A signal could not be used: the driver may be somebody's server. */
  requestCancel(): void {
    try {
      ifPresent(() => writeFileSync(this.file('cancel'), ''));
    } catch (error) {
      throw storeFailed(this.path, error);
    }
  }

  get cancelRequested(): boolean {
    return existsSync(this.file('cancel'));
  }

  /** For the lock's holder. The lock goes with the folder. */
  remove(): void {
    this.lock.assertHeld();
    this.erase();
  }

  private erase(): void {
    // The lock and the name go in one step, so that nobody starts a run in a folder that is being deleted.
    const doomed = `${this.path}~${randomBytes(4).toString('hex')}`;
    try {
      this.empty();
      renameSync(this.path, doomed);
      rmSync(doomed, { recursive: true, force: true });
    } catch (error) {
      throw this.unremovable(error);
    }
  }

  /** Refuses while the run has a driver. A lease counts until `lock.awaitIdle` has seen it run out. */
  removeIdle(): void {
    try {
      this.lock.take();
    } catch (error) {
      // A full disk has no room for a lock, and removing runs is its cure.
      if (!hasCode(error, 'ENOSPC', 'EDQUOT')) throw this.unremovable(error);
      const { holder } = this.lock;
      if (holder) throw this.lock.locked(holder);
    }
    this.erase();
  }

  /** Deletes all but the lock. `run.json` goes first, so that no half of a run is ever found. */
  private empty(): void {
    for (const name of ['run.json', ...readdirSync(this.path)]) {
      if (name !== 'lock') rmSync(join(this.path, name), { recursive: true, force: true });
    }
  }

  private unremovable(cause: unknown): CodedError {
    if (cause instanceof CodedError) return cause;
    const problem = `cannot delete ${this.path} (${(cause as Error).message})`;
    return new CodedError('STORE_FAILED', `${problem}; check its permissions`);
  }
}
