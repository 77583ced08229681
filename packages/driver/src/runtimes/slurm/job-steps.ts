import type { ProcessId } from '#protocol/launch.js';
import { problemOfExit } from '../../deploy/problems.js';
import { placeLaunches, spread } from '../placement.js';
import { allocatedSlots } from './allocation.js';
import { startCommand } from './commands.js';
import type { Command } from './commands.js';
import { refusal } from './launcher.js';
import type { Launcher, Reports } from './launcher.js';
import type { SlurmOptions } from './options.js';

/**
 * Inside an allocation: a job step for each evaluator. Steps overlap, and imru picks their nodes. Steps with CPUs of
 * their own would wait forever when the driver is a step too, as under `srun --pty`, or when evaluators outnumber CPUs.
 */
export class JobSteps implements Launcher {
  private readonly slots = allocatedSlots(process.env);
  readonly evaluators = this.slots.reduce((a, b) => a + b);
  private readonly jobSteps = new Map<ProcessId, Command & { node: string; arrived?: boolean }>();
  /** The nodes, by their index, on which a step has failed to start. */
  private readonly failed = new Set<string>();
  private waiting: { id: ProcessId; script: string; slot?: number }[] = [];

  constructor(
    private readonly options: SlurmOptions,
    private readonly reports: Reports,
  ) {
    const idle = (['partition', 'account', 'time'] as const).filter((name) => options[name] !== undefined);
    if (idle.length > 0) reports.warn(`evaluators run inside this Slurm job, and take its ${idle.join(' and ')}`);
  }

  start(id: ProcessId, script: string, slot?: number): void {
    if (this.waiting.push({ id, script, slot }) === 1) queueMicrotask(() => this.placeWaiting());
  }

  arrived(id: ProcessId): void {
    const jobStep = this.jobSteps.get(id);
    if (jobStep) jobStep.arrived = true;
  }

  cancel(id: ProcessId): void {
    this.waiting = this.waiting.filter((launch) => launch.id !== id);
    this.jobSteps.get(id)?.child.kill('SIGTERM');
  }

  async close(): Promise<void> {
    this.waiting = [];
    const jobSteps = [...this.jobSteps.values()];
    for (const { child } of jobSteps) child.kill('SIGTERM');
    await Promise.all(jobSteps.map(({ finished }) => finished));
  }

  private placeWaiting(): void {
    const taken = [...this.jobSteps.values()].filter(({ child }) => !child.killed);
    const loads = this.slots.map((slots, i) => {
      const name = String(i);
      return { name, slots, used: taken.filter(({ node }) => node === name).length, resting: this.failed.has(name) };
    });
    for (const [{ id, script }, node] of placeLaunches(spread, this.waiting.splice(0), loads, this.reports.occupancy))
      this.run(id, script, node);
  }

  private run(id: ProcessId, script: string, node: string): void {
    const { memory = 0, extraArgs = [] } = this.options;
    // --mem=0 shares the job's memory. A binding, even an inherited one, would put all steps on the same CPUs.
    const share = ['--overlap', '--cpu-bind=none', `--mem=${memory}`, ...extraArgs];
    const args = ['--nodes=1', '--ntasks=1', `--relative=${node}`, '--job-name=imru-evaluator', ...share];
    const jobStep = startCommand('srun', [...args, 'sh', '-c', 'eval "$(cat)"'], { input: script });
    this.jobSteps.set(id, { ...jobStep, node });
    void jobStep.finished.then(({ code, stderr }) => {
      const { arrived } = this.jobSteps.get(id)!;
      this.jobSteps.delete(id);
      if (arrived) return this.reports.onEnd(id, stderr || `srun exited with code ${code}`);
      this.failed.add(node);
      const name = /srun: error: (\S+): task 0/.exec(stderr)?.[1] ?? 'a Slurm node';
      return this.reports.onEnd(id, problemOfExit(name, code, stderr) ?? refusal('srun', args, stderr));
    });
  }
}
