import { randomBytes } from 'node:crypto';
import type { Report } from '#api/report.js';
import type { RunEvent, Runtime } from '#driver';
import type { PreparedJob } from '#driver/bundle/prepare-job.js';
import { SharedFleet } from '#driver/fleet.js';
import { settingsOf } from '#driver/options.js';
import { RunFolder } from '#store/run-folder.js';
import { homeOf } from '#store/run-names.js';
import { failureOf } from './failure.js';
import type { Manager } from './manager.js';
import { EvaluatorPool } from './scheduler.js';
import type { WorkflowOptions } from './types.js';

export interface RunRequest {
  runId: string;
  parent: string;
  job: PreparedJob;
  cwd: string;
  plan: { params: unknown; partitions?: number; seed?: number };
  /** How many runs may want evaluators at the same time as this one, itself included. */
  ways: number;
  signal: AbortSignal;
  onEvent: (event: RunEvent) => void;
}

/** The random end keeps it apart from the ids that users choose, and from those that were cut to the same length. */
export function childId(parent: string, label: string): string {
  return `${parent.slice(0, 60)}-${label.slice(0, 30)}-${randomBytes(3).toString('hex')}`;
}

/** Carries out all the runs of a sweep or a pipeline, those of its sweeps too, on one fleet. */
export class Runner {
  readonly home: string;
  private opening?: Promise<{ fleet: SharedFleet; pool: EvaluatorPool }>;
  private running = 0;
  /** Whether the fleet may be unable to launch, which it never gets over. */
  private suspect = false;
  private readonly warned = new Set<string>();

  private constructor(
    readonly options: WorkflowOptions,
    readonly runtime: Runtime,
    private readonly manager: Manager,
  ) {
    this.home = homeOf(options.home);
  }

  /** Lends `work` a runner, and then leaves nothing of it on any host. */
  static async hold<T>(
    options: WorkflowOptions,
    runtime: Runtime,
    manager: Manager,
    work: (runner: Runner) => Promise<T>,
  ): Promise<T> {
    const runner = new Runner(options, runtime, manager);
    try {
      return await work(runner);
    } finally {
      await runner.closeFleet();
    }
  }

  /** For a sweep that is about to start trials. Local processes start now, and so while the first trial is planned. */
  async capacity(): Promise<number> {
    return (await this.openFleet(this.runtime.name === 'local')).pool.size;
  }

  folderOf(runId: string): RunFolder {
    return new RunFolder(this.home, runId);
  }

  /** Starts the run, or takes it on if it is stored. It rejects unless the run succeeds. */
  async run(request: RunRequest): Promise<Report> {
    this.running++;
    try {
      return await this.runOnFleet(request);
    } catch (error) {
      this.suspect ||= failureOf(error).error.code === 'LAUNCH_FAILED';
      throw error;
    } finally {
      // A step's retry then tries the hosts afresh.
      if (--this.running === 0 && this.suspect) await this.closeFleet();
    }
  }

  /** A later run would open another. */
  async closeFleet(): Promise<void> {
    const { opening } = this;
    this.opening = undefined;
    this.suspect = false;
    const opened = await opening?.catch(() => undefined);
    await opened?.fleet.close();
  }

  private async runOnFleet({ runId, parent, job, cwd, plan, ways, signal, onEvent }: RunRequest): Promise<Report> {
    const { fleet, pool } = await this.openFleet();
    const lease = await pool.lease(ways, signal);
    const listen = (event: RunEvent): void => {
      if (event.type === 'warning') this.warn(event.message);
      onEvent(event);
    };
    const options = { evaluators: lease.evaluators, fault: this.options.fault, signal, onEvent: listen };
    try {
      if (this.folderOf(runId).exists) return await fleet.resume(runId, options);
      return await fleet.runFrom({ prepare: () => Promise.resolve(job), cwd, parent }, { ...options, ...plan, runId });
    } finally {
      lease.release();
    }
  }

  /** On first use: a pipeline that has no job to run needs no host. */
  private openFleet(warm = false): NonNullable<Runner['opening']> {
    const { runtime, home, options } = this;
    const onWarning = (message: string): void => this.warn(message);
    // A spare for each run would double the processes.
    const settings = { spares: 0, ...settingsOf(options), runtime, home, env: options.env };
    return (this.opening ??= SharedFleet.open({ ...settings, signal: this.manager.signal, onWarning }, { warm }).then(
      (fleet) => ({ fleet, pool: new EvaluatorPool(this.sizeOf(fleet)) }),
      (error: unknown) => {
        this.opening = undefined;
        throw error;
      },
    ));
  }

  private sizeOf({ evaluators, hostSlots = Infinity }: SharedFleet): number {
    if (evaluators <= hostSlots) return evaluators;
    this.warn(
      `using ${hostSlots} of the ${evaluators} evaluators, one for each slot; a host file's slots=N gives more`,
    );
    return hostSlots;
  }

  /** Every run would repeat it, each with the share that it has measured. */
  private warn(message: string): void {
    const gist = message.replace(/\d+%/, '');
    if (this.warned.has(gist)) return;
    this.warned.add(gist);
    this.manager.record({ type: 'warning', message });
  }
}
