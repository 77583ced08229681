import { randomBytes } from 'node:crypto';
import type { Report } from '#api/report.js';
import { resume } from '#driver';
import type { RunEvent, Runtime } from '#driver';
import type { PreparedJob } from '#driver/bundle/prepare-job.js';
import { capacityOf } from '#driver/doctor.js';
import { settingsOf } from '#driver/options.js';
import { runFrom } from '#driver/run.js';
import { shareRuntime } from '#driver/runtimes/occupancy.js';
import { RunFolder } from '#store/run-folder.js';
import { homeOf } from '#store/run-names.js';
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

/** Carries out all the runs of a sweep or a pipeline, those of its sweeps too, on one pool of evaluators. */
export class Runner {
  readonly home: string;
  readonly runtime: Runtime;
  private pool?: Promise<EvaluatorPool>;
  private readonly warned = new Set<string>();

  constructor(
    readonly options: WorkflowOptions,
    runtime: Runtime,
    private readonly manager: Manager,
  ) {
    this.home = homeOf(options.home);
    this.runtime = shareRuntime(runtime);
  }

  async capacity(): Promise<number> {
    return (await this.openPool()).size;
  }

  folderOf(runId: string): RunFolder {
    return new RunFolder(this.home, runId);
  }

  /** Starts the run, or takes it on if it is stored. It rejects unless the run succeeds. */
  async run({ runId, parent, job, cwd, plan, ways, signal, onEvent }: RunRequest): Promise<Report> {
    const lease = await (await this.openPool()).lease(ways, signal);
    const { runtime, home } = this;
    const { fault, env } = this.options;
    const listen = (event: RunEvent): void => {
      if (event.type === 'warning') this.warn(event.message);
      onEvent(event);
    };
    // A spare for each run would double the processes.
    const settings = { spares: 0, ...settingsOf(this.options), evaluators: lease.evaluators };
    const options = { ...settings, runtime, home, fault, env, signal, onEvent: listen };
    try {
      if (this.folderOf(runId).exists) return await resume(runId, options);
      return await runFrom({ prepare: () => Promise.resolve(job), cwd, parent }, { ...options, ...plan, runId });
    } finally {
      lease.release();
    }
  }

  /** On first use: a pipeline that has no job to run needs no host. */
  private openPool(): Promise<EvaluatorPool> {
    return (this.pool ??= this.measure().then(
      (size) => new EvaluatorPool(size),
      (error: unknown) => {
        this.pool = undefined;
        throw error;
      },
    ));
  }

  private async measure(): Promise<number> {
    const { evaluators } = this.options;
    if (evaluators !== undefined && this.runtime.name !== 'ssh') return evaluators;
    const slots = await capacityOf(this.runtime, { signal: this.manager.signal, warn: (text) => this.warn(text) });
    if (evaluators !== undefined && evaluators > slots) {
      this.warn(`using ${slots} of the ${evaluators} evaluators, one for each slot; a host file's slots=N gives more`);
    }
    return Math.min(evaluators ?? slots, slots);
  }

  /** Every run would repeat it. */
  private warn(message: string): void {
    if (this.warned.has(message)) return;
    this.warned.add(message);
    this.manager.record({ type: 'warning', message });
  }
}
